import { type FileHandle, mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';

const LINE_FEED = Buffer.from('\n');

/** Appends to one file. Lines that arrive during a write share the next write and its flush. */
export class LineAppender {
  private last: Promise<unknown> = Promise.resolve();
  private next?: { readonly chunks: Buffer[]; readonly flushed: Promise<void> };

  constructor(private readonly path: string) {}

  /** Resolves when `lines` are on disk. */
  append(lines: Buffer): Promise<void> {
    if (!this.next) {
      const chunks: Buffer[] = [];
      const flushed = this.last.then(() => {
        this.next = undefined;
        return this.write(chunks);
      });
      this.next = { chunks, flushed };
      this.last = flushed.catch(() => {});
    }
    this.next.chunks.push(lines);
    return this.next.flushed;
  }

  /** Opens the file anew each time, so that it can be moved away or deleted at any moment. */
  private async write(chunks: Buffer[]): Promise<void> {
    const folder = dirname(this.path);
    await mkdir(folder, { recursive: true });
    const file = await open(this.path, 'a+');
    try {
      const { size } = await file.stat();
      // A crash may have left half a line, which must not swallow the next record.
      const isMidLine =
        size > 0 && !LINE_FEED.equals((await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer);
      await writeWhole(file, size, isMidLine ? [LINE_FEED, ...chunks] : chunks);
      await file.datasync();
      if (size === 0) await flushFolder(folder);
    } finally {
      await file.close();
    }
  }
}

/** One write, which another process's lines cannot interrupt. On a full disk it leaves no part behind. */
async function writeWhole(file: FileHandle, sizeBefore: number, chunks: Buffer[]): Promise<void> {
  const bytes = Buffer.concat(chunks);
  const { bytesWritten } = await file.write(bytes);
  if (bytesWritten === bytes.length) return;
  if ((await file.stat()).size === sizeBefore + bytesWritten) await file.truncate(sizeBefore);
  throw new Error(`there is room for only ${bytesWritten} of ${bytes.length} bytes`);
}

async function flushFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}
