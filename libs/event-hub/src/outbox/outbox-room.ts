import { statfs } from 'node:fs/promises';
import { ignore } from '@dataflow-host/common';

export const MB = 2 ** 20;
/** Left free on the disk, for the triggers' state and for removing entries. At most a tenth of a small disk. */
const RESERVE = 64 * MB;
const LOOK_EVERY_MS = 250;

/** How much more the outbox may take, by its own limit and by what is free on its disk. */
export class OutboxRoom {
  private onDisk = 0;
  private lookedAt = -Infinity;

  constructor(
    private readonly folder: string,
    readonly maxBytes: number,
  ) {}

  async lookAtDisk(): Promise<void> {
    if (performance.now() - this.lookedAt <= LOOK_EVERY_MS) return;
    const disk = await statfs(this.folder).catch(ignore);
    const free = disk
      ? disk.bavail * disk.bsize - Math.min(RESERVE, (disk.blocks * disk.bsize) / 10)
      : Infinity;
    // Entries take up to twice their size in the file.
    this.onDisk = free / 2;
    this.lookedAt = performance.now();
  }

  noteWritten(bytes: number): void {
    this.onDisk -= bytes;
  }

  /** @returns The room, and in words what bounds it. */
  left(heldBytes: number): { bytes: number; limit: string } {
    const { onDisk, maxBytes } = this;
    return onDisk < maxBytes - heldBytes
      ? { bytes: onDisk, limit: `the disk of the outbox in ${this.folder} is full` }
      : {
          bytes: maxBytes - heldBytes,
          limit: `the outbox is full at ${maxBytes / MB} MB (--outbox-megabytes)`,
        };
  }
}
