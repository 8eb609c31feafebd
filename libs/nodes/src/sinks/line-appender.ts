import { flushFolder } from '@dataflow-host/event-hub';
import { constants } from 'node:fs';
import { type FileHandle, mkdir, open, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { ignore } from '@dataflow-host/common';

const LINE_FEED = Buffer.from('\n');
/** Where the system has it, a write ends when its data is on disk, and needs no flush after it. */
const DURABLY = (constants.O_DSYNC as number | undefined) ?? 0;
const APPENDING = constants.O_RDWR | constants.O_APPEND | constants.O_CREAT | DURABLY;
/** How long the file stays open for a further write. */
const LINGER_MS = 50;

/** Appends to one file. Lines that arrive during a write share the next write and its flush. */
export class LineAppender {
  private last: Promise<unknown> = Promise.resolve();
  private endOfLastWrite = 0;
  private opened?: { readonly file: FileHandle; readonly ino?: number; readonly dev?: number };
  private closing?: NodeJS.Timeout;
  private next?: { readonly chunks: Buffer[]; readonly flushed: Promise<void> };

  constructor(private readonly path: string) {}

  /** Resolves when `lines` are on disk. */
  append(lines: readonly Buffer[]): Promise<void> {
    if (!this.next) {
      const chunks: Buffer[] = [];
      const flushed = this.last.then(() => {
        this.next = undefined;
        return this.write(chunks);
      });
      this.next = { chunks, flushed };
      this.last = flushed.catch(ignore);
    }
    for (const chunk of lines) this.next.chunks.push(chunk);
    return this.next.flushed;
  }

  private async write(chunks: Buffer[]): Promise<void> {
    clearTimeout(this.closing);
    try {
      const { file, size } = await this.open();
      // A crash may have left half a line, which must not swallow the next record.
      if (size > 0 && size !== this.endOfLastWrite && !(await endsLine(file, size)))
        chunks.unshift(LINE_FEED);
      const written = await writeWhole(file, size, chunks);
      if (!DURABLY) await file.datasync();
      if (size === 0) await flushFolder(dirname(this.path));
      this.endOfLastWrite = size + written;
      this.closing = setTimeout(() => this.close(), LINGER_MS).unref();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Looks at the path before each write, so that the file can be moved away or deleted at any moment. */
  private async open(): Promise<{ file: FileHandle; size: number }> {
    const { path, opened } = this;
    const now = opened && (await stat(path).catch(ignore));
    if (now && now.ino === opened.ino && now.dev === opened.dev) return { file: opened.file, size: now.size };
    this.close();
    const file = await open(path, APPENDING).catch(async () => {
      await mkdir(dirname(path), { recursive: true });
      return open(path, APPENDING);
    });
    this.opened = { file };
    const { ino, dev, size } = await file.stat();
    this.opened = { file, ino, dev };
    return { file, size };
  }

  /** All is flushed or has failed by now, so nothing need wait for this. */
  private close(): void {
    this.opened?.file.close().catch(ignore);
    this.opened = undefined;
  }
}

async function endsLine(file: FileHandle, size: number): Promise<boolean> {
  return LINE_FEED.equals((await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer);
}

/** On a full disk it leaves no part behind, which each further try would repeat. */
async function writeWhole(file: FileHandle, sizeBefore: number, chunks: Buffer[]): Promise<number> {
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const { bytesWritten } = await file.writev(chunks);
  if (bytesWritten === length) return length;
  if ((await file.stat()).size === sizeBefore + bytesWritten) await file.truncate(sizeBefore);
  throw new Error(`there is room for only ${bytesWritten} of ${length} bytes`);
}
