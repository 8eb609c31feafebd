/** How often a store that is in use deletes what has expired. */
export const SWEEP_EVERY_MS = 5 * 60_000;

export interface Kept {
  /** JSON text. */
  readonly value: string;
  /** Differs with each write. */
  readonly version: string;
}

export interface Entry extends Kept {
  readonly key: string;
  /** After this time the key is free again. */
  readonly keepMs: number;
}

export interface Change extends Entry {
  /** The change is made only if the key is free or has one of these versions. Without the list it is made in any case. */
  readonly over?: readonly string[];
  /** Written in the same transaction, if the change is made. */
  readonly alongside?: Omit<Entry, 'version'>;
}

/** Values that expire, by space and key. Each call is one attempt, which ends by itself. */
export interface KeyStore {
  read(space: string, keys: readonly string[]): Promise<(Kept | undefined)[]>;
  /** Resolves when the change is durable, or with false if the key has another version. */
  write(space: string, change: Change): Promise<boolean>;
}

export function mayReplace({ over }: Change, kept: Kept | undefined): boolean {
  return !kept || !over || over.includes(kept.version);
}
