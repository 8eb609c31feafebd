import {
  DataError,
  type Json,
  JsonArray,
  type JsonObject,
  type NodeInfo,
  outlastOutage,
  type Run,
  stringifyJson,
} from '@dataflow-host/pipeline';
import type { RecordBatch } from '../records/record-batch';
import { type PostgresDatabase, RowRejectedError } from './postgres-database';
import { type Column, DESCRIBE_TABLE, PostgresTable } from './postgres-table';

const MOST_ROWS_PER_STATEMENT = 5000;

export interface Destination {
  readonly table: string;
  readonly key?: readonly string[];
  /** The columns that the node names. */
  readonly columns: readonly string[];
}

/** Writes batches to one table in few statements, and finds the single rows that the database refuses. */
export class PostgresWriter {
  private table?: PostgresTable;

  constructor(
    private readonly database: PostgresDatabase,
    private readonly destination: Destination,
    private readonly node: NodeInfo,
  ) {}

  /** @param rows One for each record of the batch. */
  async write(batch: RecordBatch, rows: readonly Json[]): Promise<void> {
    const known = this.table;
    // A column may have been added since the table was last looked at.
    const fits = known && rows.every((row) => typeof known.upsertFor(row) !== 'string');
    const table = fits ? known : await this.persist(batch.run, () => this.describe(batch.run));
    for (const indexes of this.group(batch, rows, table)) await this.upsert(batch, rows, indexes);
  }

  /** Rows that can share a statement: with the same fields, and no key twice, so that the last one wins. */
  private *group(batch: RecordBatch, rows: readonly Json[], table: PostgresTable): Iterable<number[]> {
    const groups = new Map<string, number[]>();
    const keys = new Set<string>();
    let size = 0;
    for (const [index, row] of rows.entries()) {
      const upsert = table.upsertFor(row);
      if (typeof upsert === 'string') {
        batch.fail(index, { code: 'ROW_DOES_NOT_FIT', message: upsert });
        continue;
      }
      const keyValues = upsert.keySlots.map((slot) => (row as JsonObject).values[slot] ?? null);
      const gap = keyValues.indexOf(null);
      if (gap >= 0 && this.destination.key) {
        // Nulls never conflict, so each redelivery would add the row again.
        batch.fail(index, { code: 'KEY_MISSING', message: `The key '${table.key[gap]!.name}' has no value` });
        continue;
      }
      const key = gap < 0 && keyValues.length > 0 ? keyValues.map(stringifyJson).join() : undefined;
      if (size === MOST_ROWS_PER_STATEMENT || (key !== undefined && keys.has(key))) {
        yield* groups.values();
        groups.clear();
        keys.clear();
        size = 0;
      }
      size++;
      if (key !== undefined) keys.add(key);
      const group = groups.get(upsert.sql);
      if (group) group.push(index);
      else groups.set(upsert.sql, [index]);
    }
    yield* groups.values();
  }

  /** A statement that is refused changes nothing, so it is halved until the bad rows stand alone. */
  private async upsert(batch: RecordBatch, rows: readonly Json[], indexes: number[]): Promise<void> {
    const { run } = batch;
    const json = stringifyJson(JsonArray.of(indexes.map((index) => rows[index]!)));
    try {
      await this.persist(run, async () => {
        const upsert = (this.table ?? (await this.describe(run))).upsertFor(rows[indexes[0]!]!);
        if (typeof upsert === 'string') throw new Error(upsert);
        await this.database.query(upsert.sql, json, run.signal);
      });
    } catch (error) {
      if (!(error instanceof RowRejectedError)) throw error;
      if (indexes.length === 1) return batch.fail(indexes[0]!, { code: error.code, message: error.message });
      const half = indexes.length >> 1;
      await this.upsert(batch, rows, indexes.slice(0, half));
      await this.upsert(batch, rows, indexes.slice(half));
    }
  }

  private async describe(run: Run): Promise<PostgresTable> {
    const { table, key, columns } = this.destination;
    const found = await this.database.query<Column>(DESCRIBE_TABLE, table, run.signal);
    if (found.length === 0) throw new Error(`The table '${table}' does not exist`);
    return (this.table = new PostgresTable(found, key, columns));
  }

  private persist<T>(run: Run, attempt: () => Promise<T>): Promise<T> {
    return outlastOutage(run, this.node, attempt, (error) => {
      if (error instanceof DataError) return false;
      // Whoever ends the outage may do so by changing the table.
      this.table = undefined;
      return true;
    });
  }
}
