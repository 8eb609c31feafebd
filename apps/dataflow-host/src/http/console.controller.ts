import { readFile } from 'node:fs/promises';
import { Controller, Get, NotFoundException, Param, StreamableFile } from '@nestjs/common';
import { Exposes } from './access.guard';

/** Seen from the bundle, which is in dist/bin. */
const FOLDER = new URL('../console/', import.meta.url);
const FILE_NAME = /^[\w-]+\.(html|js|css|svg)$/;
const TYPES: Record<string, string> = {
  html: 'text/html; charset=utf-8',
  js: 'text/javascript; charset=utf-8',
  css: 'text/css; charset=utf-8',
  svg: 'image/svg+xml',
};

/** The console's files hold no data. Anyone may load them, so that the page can ask for the token. */
@Controller()
@Exposes('shell')
export class ConsoleController {
  @Get()
  index(): Promise<StreamableFile> {
    return this.file('index.html');
  }

  @Get(':name')
  async file(@Param('name') name: string): Promise<StreamableFile> {
    const extension = FILE_NAME.exec(name)?.[1];
    const content = extension && (await readFile(new URL(name, FOLDER)).catch(() => undefined));
    if (!content) throw new NotFoundException();
    return new StreamableFile(content, { type: TYPES[extension] });
  }
}
