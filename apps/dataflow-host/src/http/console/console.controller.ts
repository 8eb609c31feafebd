import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { Controller, Get, Req, Res, StreamableFile } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Exposes } from '../../access/access.guard';

/** Every build puts this code into a folder beside dist/console. */
const FOLDER = join(__dirname, '../console');

/** The console's files hold no data. Anyone may load them, so that the page can ask for the token. */
@Controller()
@Exposes('shell')
export class ConsoleController {
  constructor(private readonly adapters: HttpAdapterHost) {}

  @Get()
  async page(@Req() request: unknown, @Res() response: unknown): Promise<void> {
    const { httpAdapter } = this.adapters;
    const [path] = (httpAdapter.getRequestUrl(request) as string).split('?') as [string];
    // The page's links are relative, so under a prefix its address must end in a slash.
    if (path.endsWith('/')) httpAdapter.reply(response, await file('index.html', 'text/html'));
    else httpAdapter.redirect(response, 302, `./${posix.basename(path)}/`);
  }

  @Get('app.js')
  script(): Promise<StreamableFile> {
    return file('app.js', 'text/javascript');
  }

  @Get('app.css')
  styles(): Promise<StreamableFile> {
    return file('app.css', 'text/css');
  }
}

async function file(name: string, type: string): Promise<StreamableFile> {
  return new StreamableFile(await readFile(join(FOLDER, name)), { type: `${type}; charset=utf-8` });
}
