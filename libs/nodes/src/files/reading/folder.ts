import { DataError } from '@dataflow-host/pipeline';

export interface FileEntry {
  readonly name: string;
  readonly size: number;
  /** In milliseconds since 1970, as the writer set it. */
  readonly modifiedAt: number;
  /** When content or attributes last changed, where the file system tells. No writer can set it. */
  readonly changedAt?: number;
  /** Stays the same when the file is renamed, where the file system tells. */
  readonly id?: string;
}

export interface Listing {
  /** Of all regular files. */
  readonly names: readonly string[];
  /** Those that were asked for, and perhaps more. */
  readonly files: readonly FileEntry[];
}

/** A place that files arrive in. Whatever it throws is an outage, except `AccessDeniedError`. */
export interface Folder {
  /** Tells this folder from others in what a pipeline remembers. */
  readonly key: string;
  /** How far the folder's clock may be behind ours. */
  readonly clockToleranceMs: number;
  list(needsEntry: (name: string) => boolean): Promise<Listing>;
  /** When a file last came or went. */
  modifiedAt(): Promise<number | undefined>;
  /** Reports changed files where the system tells of them, until the returned function is called. */
  watch?(onChange: (name: string) => void): () => void;
  /** Undefined if the file is gone. */
  stat(name: string): Promise<FileEntry | undefined>;
  /** The bytes from `start` up to `end`. A chunk may be overwritten by the next but one. */
  read(name: string, start: number, end: number): AsyncIterable<Buffer>;
  remove(name: string): Promise<void>;
  /** Moves the file to the archive, under the first of `archiveNames` that is free. */
  archive(name: string): Promise<void>;
  /** Whether an outage will last until someone acts, so that trying again soon is no use. */
  needsAttention?(error: unknown): boolean;
}

export class AccessDeniedError extends DataError {
  constructor() {
    super('FILE_ACCESS_DENIED', 'Permission to read the file was denied');
  }
}

/** Changes whenever the file does. */
export function versionOf({ size, modifiedAt, changedAt }: FileEntry): string {
  return [size, modifiedAt, changedAt].filter((part) => part !== undefined).join('-');
}

/** `day.csv`, then `day.2.csv` and so on. */
export function* archiveNames(name: string): Generator<string, never> {
  yield name;
  for (let number = 2; ; number++) yield name.replace(/(?<=.)(?:\.[^.]*)?$/, `.${number}$&`);
}
