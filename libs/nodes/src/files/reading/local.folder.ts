import { constants, watch } from 'node:fs';
import { copyFile, mkdir, open, readdir, rename, stat, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, ignore } from '@dataflow-host/common';
import { flushFolder } from '@dataflow-host/event-hub';
import { UNDECODABLE } from '../text/encoding';
import { AccessDeniedError, archiveNames, type FileEntry, type Folder, type Listing } from './folder';

const CHUNK_BYTES = 1024 * 1024;
const STATS_AT_ONCE = 256;

export class LocalFolder implements Folder {
  readonly clockToleranceMs = 0;

  constructor(
    private readonly directory: string,
    private readonly archiveDirectory: string,
  ) {}

  get key(): string {
    return this.directory;
  }

  async list(needsEntry: (name: string) => boolean): Promise<Listing> {
    const all = await readdir(this.directory, { withFileTypes: true }).catch((error: unknown) => {
      throw codeOf(error) === 'ENOENT' ? new Error(`The directory ${this.directory} does not exist`) : error;
    });
    const names = all.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
    const needed = names.filter(needsEntry);
    const files: FileEntry[] = [];
    while (needed.length > 0) {
      const entries = needed.splice(-STATS_AT_ONCE).map(async (name) => {
        // A name that is not UTF-8 is listed but cannot be opened, which the reader reports.
        const standIn = name.includes(UNDECODABLE) ? { name, size: 0, modifiedAt: 0 } : undefined;
        return (await this.stat(name)) ?? standIn;
      });
      files.push(...(await Promise.all(entries)).filter((file) => file !== undefined));
    }
    return { names, files };
  }

  async modifiedAt(): Promise<number | undefined> {
    return (await statIfPresent(this.directory))?.mtimeMs;
  }

  watch(onChange: (name: string) => void): () => void {
    try {
      const watcher = watch(this.directory, { persistent: false }, (_, name) => name && onChange(name));
      watcher.on('error', ignore);
      return () => watcher.close();
    } catch {
      // The next full listing finds the same changes.
      return ignore;
    }
  }

  async stat(name: string): Promise<FileEntry | undefined> {
    const stats = await statIfPresent(join(this.directory, name));
    if (!stats?.isFile()) return undefined;
    const id = `${stats.ino}-${Math.floor(stats.birthtimeMs)}`;
    return { name, size: stats.size, modifiedAt: stats.mtimeMs, changedAt: stats.ctimeMs, id };
  }

  async *read(name: string, start: number, end: number): AsyncGenerator<Buffer> {
    try {
      // Two buffers for all reads: a quick pass over a long file makes garbage faster than it is collected.
      const buffers: Buffer[] = [];
      const file = await open(join(this.directory, name));
      try {
        for (let at = start, reads = 0; at < end; reads++) {
          const buffer = (buffers[reads % 2] ??= Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - at)));
          const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, end - at), at);
          if (bytesRead === 0) return;
          at += bytesRead;
          yield buffer.subarray(0, bytesRead);
        }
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
