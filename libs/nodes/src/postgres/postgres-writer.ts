import type { Json } from '@dataflow-host/pipeline';
import { isOpen, type PendingRecord } from '../connector';
import { groupBy } from '../shared/group-by';
import { describeTable } from './catalog';
import type { PostgresDatabase } from './postgres-database';
import { type Destination, PostgresTable } from './postgres-table';
import { type Row, TableChangedError, TableWrite } from './table-write';

const MOST_ROWS_PER_STATEMENT = 5000;
/** For fewer, `COPY` gains too little to be worth a failed attempt. */
const FEWEST_ROWS_TO_COPY = 200;
const MOST_WRITES_BETWEEN_COPIES = 256;

/** Writes one node's records to its table in few statements, so that the later record of a key wins. */
export class PostgresWriter {
  private table?: PostgresTable;
  private failedCopies = 0;
  private writesUntilCopy = 0;

  /** @param fieldsOf The object whose fields go to the columns. */
  constructor(
    private readonly destination: Destination,
    private readonly fieldsOf: (record: Json) => Json,
  ) {}

  async write(database: PostgresDatabase, records: readonly PendingRecord[], signal: AbortSignal) {
    for (let start = 0; start < records.length;) {
      const part = records.slice(start, start + MOST_ROWS_PER_STATEMENT).filter(isOpen);
      try {
        const { destination } = this;
        this.table ??= new PostgresTable(
          await describeTable(database, destination.table, signal),
          destination,
        );
        await this.writePart(new TableWrite(database, this.table, this.fieldsOf, signal), this.table, part);
        start += MOST_ROWS_PER_STATEMENT;
      } catch (error) {
        // Whoever ends an outage may do so by changing the table.
        this.table = undefined;
        if (!(error instanceof TableChangedError)) throw error;
      }
    }
  }

  private async writePart(write: TableWrite, table: PostgresTable, records: PendingRecord[]): Promise<void> {
    if (records.length >= FEWEST_ROWS_TO_COPY && this.writesUntilCopy-- <= 0) await this.copy(write, records);
    const rows = await write.rowsOf(records.filter(isOpen));
    if (rows.length === 0) return;
    const isUniform = rows.every(({ layout }) => layout === rows[0]!.layout);
    // A statement writes only the last row of a key, but checks and triggers are to see every row.
    const { hasChecks, hasTriggers } = table.description;
    if (isUniform && !hasChecks && !hasTriggers) return write.upsert(rows);
    for (const stretch of withoutRepeatedKeys(rows))
      for (const group of groupBy(stretch, ({ layout }) => layout).values()) await write.upsert(group);
  }

  /** Each failure is a line in the server's log, so while keys keep coming again it is tried ever more seldom. */
  private async copy(write: TableWrite, records: readonly PendingRecord[]): Promise<void> {
    this.failedCopies = (await write.copy(records)) ? 0 : this.failedCopies + 1;
    this.writesUntilCopy = Math.min(2 ** this.failedCopies - 1, MOST_WRITES_BETWEEN_COPIES);
  }
}

/** The rows in stretches, within each of which their order does not matter. */
function* withoutRepeatedKeys(rows: readonly Row[]): Iterable<Row[]> {
  const keys = new Set<string>();
  let start = 0;
  for (const [index, row] of rows.entries()) {
    const key = row.layout.roughKeyOf(row.values);
    if (key === undefined) continue;
    if (keys.has(key)) {
      yield rows.slice(start, index);
      start = index;
      keys.clear();
    }
    keys.add(key);
  }
  yield rows.slice(start);
}
