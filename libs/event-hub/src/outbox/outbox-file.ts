import { rm } from 'node:fs/promises';
import { ignore } from '@dataflow-host/common';
import type { open, RootDatabase } from 'lmdb';
import { flushFolder } from '../state-folder/durable-file';
import { messagesFile } from './outbox-paths';

/** LMDB maps its file, and each page that was touched counts as resident memory until the file is closed. */
const REOPEN_AFTER_BYTES = 16 * 2 ** 20;

/** An entry's place: its lane, its number there, and the bytes before and up to its end. Both counts only grow. */
export type Key = [lane: string, index: number, start: number, end: number, storedAt: number];

export interface StoredEntry {
  readonly key: Key;
  readonly value: string;
}

/** The outbox's entries on disk. One operation runs at a time. */
export class OutboxFile {
  private readonly path: string;
  private database?: RootDatabase<string, Key>;
  private touchedBytes = 0;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folder: string,
    private readonly openDatabase: typeof open,
  ) {
    this.path = messagesFile(folder);
  }

  /** The first and the last key of each lane. */
  lanes(): Promise<[first: Key, last: Key][]> {
    return this.use((database) => {
      const lanes: [Key, Key][] = [];
      for (let [first] = database.getKeys({ limit: 1 }); first;) {
        const start = [first[0], Number.MAX_SAFE_INTEGER];
        const [last] = database.getKeys({ start, reverse: true, limit: 1 });
        lanes.push([first, last!]);
        [first] = database.getKeys({ start, limit: 1 });
      }
      return lanes;
    });
  }

  /** Resolves when all are on the disk, which takes one flush. If it rejects, none is. */
  append(entries: readonly StoredEntry[]): Promise<void> {
    return this.commit((database) => {
      for (const { key, value } of entries) {
        void database.put(key, value);
        this.touchedBytes += value.length;
      }
    });
  }

  /** The entries of a lane from `index` on, until there are `count` of them or they exceed `bytes`. */
  read(lane: string, index: number, most: { count: number; bytes: number }): Promise<StoredEntry[]> {
    return this.use((database) => {
      const entries: StoredEntry[] = [];
      let bytes = 0;
      const end = [lane, Number.MAX_SAFE_INTEGER];
      for (const entry of database.getRange({ start: [lane, index], end, limit: most.count })) {
        entries.push(entry);
        if ((bytes += entry.value.length) > most.bytes) break;
      }
      this.touchedBytes += bytes;
      return entries;
    });
  }

  /** Removes the entries of a lane that come before `index`. */
  removeBefore(lane: string, index: number): Promise<void> {
    return this.commit((database) => {
      for (const key of database.getKeys({ start: [lane], end: [lane, index] })) void database.remove(key);
    });
  }

  /** Removes all entries and gives their room back, which LMDB itself never does. Works on a full disk. */
  clear(): Promise<void> {
    return this.inTurn(async () => {
      await this.closeDatabase();
      await rm(this.path, { force: true });
    });
  }

  close(): Promise<void> {
    return this.inTurn(() => this.closeDatabase());
  }

  private commit(write: (database: RootDatabase<string, Key>) => void): Promise<void> {
    return this.use(async (database) => {
      try {
        await database.batch(() => write(database));
      } catch (error) {
        // The library gives the cause as a promise.
        await (error as { commitError?: Promise<never> }).commitError;
        throw error;
      }
    });
  }

  private use<T>(work: (database: RootDatabase<string, Key>) => T | Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      if (this.touchedBytes > REOPEN_AFTER_BYTES) await this.closeDatabase();
      if (!this.database) {
        this.database = this.openDatabase<string, Key>({
          path: this.path,
          encoding: 'string',
          pageSize: 16_384,
          // Otherwise a commit would resolve before its flush.
          overlappingSync: false,
          // Otherwise a failed commit also rejects a promise that nobody can catch.
          eventTurnBatching: false,
        });
        await flushFolder(this.folder);
      }
      return work(this.database);
    });
  }

  private async closeDatabase(): Promise<void> {
    const { database } = this;
    this.database = undefined;
    this.touchedBytes = 0;
    await database?.close();
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    this.last = result.catch(ignore);
    return result;
  }
}
