import { flushFolder } from '@dataflow-host/event-hub';
import { constants, type Stats } from 'node:fs';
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
  private isWriting = false;
  /** Someone else changes the open file, and may leave half a line at any time. */
  private isShared = false;
  private opened?: { readonly file: FileHandle; readonly ino?: number; readonly dev?: number };
  private closing?: NodeJS.Timeout;
  private next?: { readonly chunks: Buffer[]; readonly flushed: Promise<void> };

  constructor(private readonly path: string) {}

  /** Resolves when `lines` are on disk. */
  append(lines: readonly Buffer[]): Promise<void> {
    if (!this.next) {
      const chunks: Buffer[] = [];
      const hasQueued = this.isWriting;
      const flushed = this.last.then(() => {
        this.next = undefined;
        return this.write(chunks, hasQueued);
      });
      this.next = { chunks, flushed };
      this.last = flushed.catch(ignore);
    }
    for (const chunk of lines) this.next.chunks.push(chunk);
    return this.next.flushed;
  }

  private async write(chunks: Buffer[], hasQueued: boolean): Promise<void> {
    clearTimeout(this.closing);
    this.isWriting = true;
    try {
      if (!(hasQueued && (await this.followOn(chunks)))) await this.lookAndWrite(chunks);
      this.closing = setTimeout(() => this.close(), LINGER_MS).unref();
    } catch (error) {
      this.close();
      throw error;
    } finally {
      this.isWriting = false;
    }
  }

  private async lookAndWrite(chunks: Buffer[]): Promise<void> {
    const { file, size } = await this.open();
    // A crash may have left half a line, which must not swallow the next record.
    if (size > 0 && size !== this.endOfLastWrite && !(await endsLine(file, size))) chunks.unshift(LINE_FEED);
    this.endOfLastWrite = size + (await writeWhole(file, size, chunks));
    if (size === 0) await flushFolder(dirname(this.path));
  }

  /**
   * Writes straight after the last write, and looks at the path meanwhile, which keeps the disk busy. If the file
   * has been moved away or deleted, it takes the lines back and gives false.
   */
  private async followOn(chunks: Buffer[]): Promise<boolean> {
    const { opened, endOfLastWrite: size } = this;
    if (!opened || this.isShared) return false;
    const [now, written] = await Promise.all([this.look(), writeWhole(opened.file, size, chunks)]);
    if (!now) return takeBack(opened.file, size, written).then(() => false);
    this.endOfLastWrite += written;
    this.isShared = now.size < size || now.size > size + written;
    return true;
  }

  /** Undefined unless the path still leads to the open file. */
  private async look(): Promise<Stats | undefined> {
    const { opened } = this;
    const now = opened && (await stat(this.path).catch(ignore));
    return now && now.ino === opened.ino && now.dev === opened.dev ? now : undefined;
  }

  /** Looks at the path, so that the file can be moved away or deleted at any moment. */
  private async open(): Promise<{ file: FileHandle; size: number }> {
    const { path } = this;
    const now = await this.look();
    if (now) {
      this.isShared ||= now.size !== this.endOfLastWrite;
      return { file: this.opened!.file, size: now.size };
    }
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
    this.isShared = false;
  }
}

async function endsLine(file: FileHandle, size: number): Promise<boolean> {
  return LINE_FEED.equals((await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer);
}

/** On a full disk it leaves no part behind, which each further try would repeat. */
async function writeWhole(file: FileHandle, sizeBefore: number, chunks: Buffer[]): Promise<number> {
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const { bytesWritten } = await file.writev(chunks);
  if (bytesWritten < length) {
    await takeBack(file, sizeBefore, bytesWritten);
    throw new Error(`there is room for only ${bytesWritten} of ${length} bytes`);
  }
  if (!DURABLY) await file.datasync();
  return length;
}

/** Unless someone else has written to the file too. */
async function takeBack(file: FileHandle, sizeBefore: number, written: number): Promise<void> {
  if ((await file.stat()).size === sizeBefore + written) await file.truncate(sizeBefore);
}
