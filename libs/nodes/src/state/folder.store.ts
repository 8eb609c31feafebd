import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore, messageOf } from '@dataflow-host/common';
import type { RootDatabase } from 'lmdb';
import { type Change, type Entry, type Kept, type KeyStore, mayReplace, SWEEP_EVERY_MS } from './key-store';

/** A format that older releases cannot read gets another name. */
const FILE_NAME = 'keys.v1.mdb';
const KEYS_PER_SWEEP = 1000;

type Place = [space: string, key: string];
type Database = RootDatabase<[expiresAt: number, value: string, version: string], Place>;

/** Keys in the state folder, for a host that has no replicas. */
export class FolderStore implements KeyStore {
  private opening?: Promise<Database>;
  private nextSweepAt = 0;
  /** Where the sweep that is under way goes on. */
  private sweptUpTo?: Place;

  constructor(private readonly stateDir: string) {}

  async read(space: string, keys: readonly string[]): Promise<(Kept | undefined)[]> {
    const database = await this.database();
    return keys.map((key) => keptAt(database, [space, key]));
  }

  async write(space: string, change: Change): Promise<boolean> {
    const database = await this.database();
    const put = ({ key, value, keepMs }: Omit<Entry, 'version'>): void =>
      void database.put([space, key], [Date.now() + keepMs, value, change.version]);
    const writing = database.transaction(() => {
      if (!mayReplace(change, keptAt(database, [space, change.key]))) return false;
      put(change);
      if (change.alongside) put(change.alongside);
      if (performance.now() >= this.nextSweepAt) this.sweep(database);
      return true;
    });
    // lmdb gives the cause of a failed commit as a promise of its own, which would end the process if unheard.
    return writing.catch(async (error: { commitError?: Promise<never> }) => {
      await error.commitError;
      throw error as Error;
    });
  }

  async close(): Promise<void> {
    const { opening } = this;
    this.opening = undefined;
    await opening?.then((database) => database.close(), ignore);
  }

  /** Looks at a few keys with each write, so that a large store never holds up the process. */
  private sweep(database: Database): void {
    const now = Date.now();
    const entries = [...database.getRange({ start: this.sweptUpTo, limit: KEYS_PER_SWEEP })];
    for (const {
      key,
      value: [expiresAt],
    } of entries)
      if (expiresAt <= now) void database.remove(key);
    this.sweptUpTo = entries[KEYS_PER_SWEEP - 1]?.key;
    if (!this.sweptUpTo) this.nextSweepAt = performance.now() + SWEEP_EVERY_MS;
  }

  private database(): Promise<Database> {
    return (this.opening ??= this.open().catch((error) => {
      this.opening = undefined;
      const remedy = 'Restore it, or delete it and with it all keys';
      const isDamaged = /^MDB_(?:INVALID|CORRUPTED)/.test(messageOf(error));
      throw new Error(
        `Cannot open ${join(this.stateDir, FILE_NAME)}: ${messageOf(error)}${isDamaged ? `. ${remedy}` : ''}`,
      );
    }));
  }

  private async open(): Promise<Database> {
    const { open } = await import('lmdb');
    await mkdir(this.stateDir, { recursive: true, mode: 0o700 });
    // By default a write resolves before it is flushed.
    return open({ path: join(this.stateDir, FILE_NAME), overlappingSync: false });
  }
}

function keptAt(database: Database, place: Place): Kept | undefined {
  const [expiresAt, value, version] = database.get(place) ?? [0, '', ''];
  return expiresAt > Date.now() ? { value, version } : undefined;
}
