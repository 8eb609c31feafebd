import type { FileProgress } from '../memory/file-progress';
import type { FileCursor } from './file-cursor';
import { type FileEntry, versionOf } from './folder';
import type { Shift } from './shift';

/** `--once` would rather wait for the end of an upload than leave its rest to the next run. */
const PATIENCE_WHEN_ONCE = 5;

/** What looking at a file again and again has shown. Times are in milliseconds since 1970. */
export class Sighting {
  version!: string;
  /** When this version was first seen. */
  seenAt!: number;
  hasGrown = false;
  /** When the file is to be read, if it is pending. */
  dueAt!: number;
  /** Kept for a large file, so that only what is appended has to be read. */
  cursor?: FileCursor;
  /** The last attempt ended in an outage. */
  hasFailed = false;
  /** When the first change that is not yet read was seen. */
  unreadSince?: number;
  private settlesAt!: number;
  private lastWriteAt!: number;

  constructor(
    private readonly shift: Shift,
    public file: FileEntry,
    known?: FileProgress,
  ) {
    // The modification time proves nothing: an upload can carry an old one, and a server has its own clock.
    this.see(file, Math.min(Date.now(), file.changedAt ?? Infinity), false);
    if (known?.version === this.version) this.seenAt = known.seenAt ?? this.seenAt;
    this.lastWriteAt = Math.min(this.lastWriteAt, this.seenAt);
  }

  /** Whether the file has stayed the same for `settleSeconds`. */
  get hasSettled(): boolean {
    return Date.now() >= this.settlesAt;
  }

  get finishedAt(): number {
    return Math.max(this.settlesAt, this.lastWriteAt + this.shift.options.finishedAfterSeconds * 1000);
  }

  /** False if the file is as it was. */
  update(file: FileEntry): boolean {
    const before = this.file;
    if (
      file.size === before.size &&
      file.modifiedAt === before.modifiedAt &&
      file.changedAt === before.changedAt
    )
      return false;
    const isLarger = file.size > before.size && file.id === before.id;
    if (file.id !== before.id) this.cursor = undefined;
    this.hasGrown = isLarger ? before.size > 0 : this.hasGrown && file.size === before.size;
    this.see(file, Date.now(), isLarger);
    return true;
  }

  private see(file: FileEntry, changedAt: number, isLarger: boolean): void {
    const { options, folder, host } = this.shift;
    const now = Date.now();
    const settleMs = options.settleSeconds * 1000;
    this.file = file;
    this.version = versionOf(file);
    this.seenAt = now;
    this.settlesAt = changedAt + settleMs;
    this.lastWriteAt = isLarger ? now : Math.min(now, file.modifiedAt + folder.clockToleranceMs);
    // A file that keeps growing is read all the same. One that is written in place, at its full size, is not.
    this.unreadSince = isLarger ? (this.unreadSince ?? now) : now;
    const overdueAt = this.unreadSince + settleMs * (host.isOnce ? PATIENCE_WHEN_ONCE : 1);
    this.dueAt = isLarger ? Math.min(this.settlesAt, overdueAt) : this.settlesAt;
  }
}
