/** What is remembered of one file. It is stored as JSON, so a change needs a new format version. */
export interface FileProgress {
  /** The file's size and times when it was last read. */
  readonly version: string;
  /** When that version was first seen, in milliseconds since 1970. */
  readonly seenAt?: number;
  /** The version that the first records came from, if the file has changed since without being replaced. */
  readonly firstVersion?: string;
  /** Stays the same when the file is renamed. */
  readonly id?: string;
  /** All records up to this line are confirmed. */
  readonly line: number;
  /** The bytes that those records came from. A file that still begins with them has only grown. */
  readonly content?: Content;
  /** From format 1, in place of `content`: a SHA-256 of the file's modification time and bytes. */
  readonly digest?: string;
  /** Nothing of that version is left to read. */
  readonly isDone?: boolean;
  readonly hasGrown?: boolean;
  /** Why reading stopped, as it was reported. */
  readonly problem?: string;
  readonly missingSince?: number;
}

export interface Content {
  readonly size: number;
  /** A CRC-32, which can be continued as the file grows. */
  readonly checksum: number;
  /** The same of the first kilobyte. */
  readonly head: number;
}

/** Stored while a trigger runs batches. If the next holder of the lease finds it, the process died over them. */
export interface Attempt {
  /** How often it had died before. */
  readonly deaths: number;
  /** After a death batches run one at a time, and this is the one in hand. */
  readonly batch?: { readonly file: string; readonly firstLine: number; readonly lastLine: number };
}
