import { constants } from 'node:fs';
import { copyFile, mkdir, open, readdir, rename, stat, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '@dataflow-host/common';
import { flushFolder } from '@dataflow-host/event-hub';
import { AccessDeniedError, archiveNames, type FileEntry, type Folder } from './folder';

export class LocalFolder implements Folder {
  constructor(
    private readonly directory: string,
    private readonly archiveDirectory: string,
  ) {}

  async list(isWanted: (name: string) => boolean): Promise<FileEntry[]> {
    const all = await readdir(this.directory).catch((error: unknown) => {
      throw codeOf(error) === 'ENOENT' ? new Error(`The directory ${this.directory} does not exist`) : error;
    });
    const names = all.filter(isWanted);
    return (await Promise.all(names.map((name) => this.stat(name)))).filter((file) => file !== undefined);
  }

  async stat(name: string): Promise<FileEntry | undefined> {
    const stats = await statIfPresent(join(this.directory, name));
    if (!stats?.isFile()) return undefined;
    return { name, size: stats.size, modifiedAt: stats.mtimeMs, changedAt: stats.ctimeMs };
  }

  async *read(name: string): AsyncGenerator<Buffer> {
    try {
      // One buffer for all reads: a quick pass over a long file makes garbage faster than it is collected.
      const buffer = Buffer.allocUnsafe(64 * 1024);
      const file = await open(join(this.directory, name));
      try {
        for (let size; (size = (await file.read(buffer)).bytesRead) > 0;) yield buffer.subarray(0, size);
      } finally {
        await file.close();
      }
    } catch (error) {
      throw codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM' ? new AccessDeniedError() : error;
    }
  }

  remove(name: string): Promise<void> {
    return unlink(join(this.directory, name));
  }

  async archive(name: string): Promise<void> {
    await mkdir(this.archiveDirectory, { recursive: true });
    for (const archiveName of archiveNames(name)) {
      const target = join(this.archiveDirectory, archiveName);
      if (!(await statIfPresent(target))) return move(join(this.directory, name), target);
    }
  }
}

function statIfPresent(path: string) {
  return stat(path).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ELOOP') return undefined;
    throw error;
  });
}

async function move(source: string, target: string): Promise<void> {
  try {
    await rename(source, target);
  } catch (error) {
    // The archive is on another volume.
    if (codeOf(error) !== 'EXDEV') throw error;
    await copyFile(source, target, constants.COPYFILE_EXCL);
    const copy = await open(target);
    await copy.sync().finally(() => copy.close());
    await flushFolder(dirname(target));
    await unlink(source);
  }
}
