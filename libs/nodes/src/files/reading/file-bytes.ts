import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { ignore } from '@dataflow-host/common';
import type { Content, FileProgress } from '../memory/file-progress';
import { type FileEntry, versionOf } from './folder';
import type { Shift } from './shift';

/** How much of a file's start and of its last known end a quick check compares. */
export const EDGE_BYTES = 1024;

export class FileChangedError extends Error {}

/** The bytes of a file as it was listed. It may grow while they are read, but must not change otherwise. */
export class FileBytes {
  private latest: FileEntry;

  constructor(
    private readonly shift: Shift,
    readonly file: FileEntry,
  ) {
    this.latest = file;
  }

  /** Reads the next chunk while the last is worked on. */
  async *range(start: number, end = this.file.size): AsyncGenerator<Buffer> {
    const chunks = this.checkedRange(start, end);
    try {
      for (let next = chunks.next(), result; !(result = await next).done;) {
        (next = chunks.next()).catch(ignore);
        yield result.value;
      }
    } finally {
      await chunks.return();
    }
  }

  /** Checks after each read, so that no row is made of two uploads. */
  private async *checkedRange(start: number, end: number): AsyncGenerator<Buffer, void> {
    if (start >= end) return;
    let at = start;
    let edge = Buffer.alloc(0);
    for await (const chunk of this.shift.folder.read(this.file.name, start, end)) {
      this.shift.stopped.throwIfAborted();
      // This chunk and the end of the last must both be in the file as it is now.
      if (await this.hasChanged()) await this.expect(at - edge.length, Buffer.concat([edge, chunk]));
      edge = Buffer.from(chunk.subarray(-EDGE_BYTES));
      at += chunk.length;
      yield chunk;
    }
    if (at < end) throw new Error(`The file ended after ${at} of ${end} bytes`);
  }

  async slice(start: number, end: number): Promise<Buffer> {
    const chunks: Buffer[] = [];
    if (start < end)
      for await (const chunk of this.shift.folder.read(this.file.name, start, end))
        chunks.push(Buffer.from(chunk));
    return Buffer.concat(chunks);
  }

  /** Whether the file still begins with all that was read of it. */
  async continues({ content, digest, version }: FileProgress): Promise<boolean> {
    if (content) {
      if (this.file.size < content.size || !(await this.hasHeadOf(content))) return false;
      let checksum = 0;
      for await (const chunk of this.range(0, content.size)) checksum = crc32(chunk, checksum);
      return checksum === content.checksum;
    }
    const [size, modifiedAt] = version.split('-');
    if (!digest || this.file.size < Number(size)) return false;
    const hash = createHash('sha256').update(`${modifiedAt}:`);
    for await (const chunk of this.range(0, Number(size))) hash.update(chunk);
    return hash.digest('base64url').startsWith(digest);
  }

  async hasHeadOf({ size, head }: Content): Promise<boolean> {
    return crc32(await this.slice(0, Math.min(size, EDGE_BYTES))) === head;
  }

  async isUnchanged(): Promise<boolean> {
    const now = await this.shift.folder.stat(this.file.name);
    return now !== undefined && versionOf(now) === versionOf(this.file);
  }

  /** Since the last look. Throws if that cannot have been an append. */
  private async hasChanged(): Promise<boolean> {
    const { latest } = this;
    const now = await this.shift.folder.stat(latest.name);
    if (now && versionOf(now) === versionOf(latest)) return false;
    if (!now || now.size < latest.size || now.id !== latest.id) throw new FileChangedError();
    this.latest = now;
    return true;
  }

  private async expect(start: number, bytes: Buffer): Promise<void> {
    if (!bytes.equals(await this.slice(start, start + bytes.length))) throw new FileChangedError();
  }
}
