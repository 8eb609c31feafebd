import { DataError, type Json, type JsonObject } from '@dataflow-host/pipeline';
import type { PendingRecord } from '../connector';
import { CopyData } from './copy-data';
import type { PostgresDatabase } from './postgres-database';
import type { PostgresTable } from './postgres-table';
import { inColumns, type RowLayout } from './row-layout';
import { versionCheck } from './row-statements';
import { describeRefusal, isAboutData, LOCK_NOT_AVAILABLE, mayBeAboutData } from './sql-state';
import { isStatementError, type Statement, type StatementError } from './transaction';

const DIVISION_BY_ZERO = '22012';
/** The server works on one piece of `COPY` data while the next is written. */
const ROWS_PER_PIECE = 250;

/** The table was altered after it was described. Nothing was written or rejected on the old description. */
export class TableChangedError extends Error {}

export interface Row {
  readonly record: PendingRecord;
  readonly layout: RowLayout;
  readonly values: readonly Json[];
}

/** One attempt to write records to a table, which finds the single rows that the database refuses. */
export class TableWrite {
  private readonly versionCheck: Statement;

  /** @param fieldsOf The object whose fields go to the columns. */
  constructor(
    private readonly database: PostgresDatabase,
    private readonly table: PostgresTable,
    private readonly fieldsOf: (record: Json) => Json,
    private readonly signal: AbortSignal,
  ) {
    this.versionCheck = versionCheck(table.description);
  }

  /** Rejects the records that cannot be rows of the table. */
  async rowsOf(records: readonly PendingRecord[]): Promise<Row[]> {
    const rows: Row[] = [];
    const misfits = new Map<PendingRecord, DataError>();
    for (const record of records) {
      const row = this.rowOf(record);
      if (row instanceof DataError) misfits.set(record, row);
      else rows.push(row);
    }
    if (misfits.size > 0) await this.commit([]);
    for (const [record, { code, message }] of misfits) record.reject(code, message);
    return rows;
  }

  /**
   * Stores rows the quickest way, up to the first with another layout, and only if all of those are new and good.
   * Gives true if no records are left but those that cannot be rows.
   */
  async copy(records: readonly PendingRecord[]): Promise<boolean> {
    const rows = this.fittingRows(records);
    let next = rows.next();
    if (next.done) return true;
    const { layout } = next.value;
    if (!layout.statements.canCopy) return false;
    const copied: PendingRecord[] = [];
    function* pieces(): Iterable<Buffer> {
      const data = new CopyData();
      for (; !next.done && next.value.layout === layout; next = rows.next()) {
        data.add(next.value.values);
        if (copied.push(next.value.record) % ROWS_PER_PIECE === 0) yield data.take();
      }
      yield data.take();
    }
    return !(await this.store(copied, layout.statements.copy(pieces()))) && !!next.done;
  }

  /** Takes rows of one layout. A statement that is refused is halved until the bad rows stand alone. */
  async upsert(rows: readonly Row[]): Promise<void> {
    const statements = rows[0]!.layout.statements.upsert(rows.map(({ values }) => values));
    const refusal = await this.store(
      rows.map(({ record }) => record),
      statements,
    );
    if (!refusal) return;
    const isLone = rows.length === 1;
    const unconverted = isLone || !isAboutData(refusal) ? await this.unconvertedColumn(rows) : undefined;
    if (unconverted === undefined && !isAboutData(refusal)) throw refusal;
    if (isLone) {
      const columns = unconverted === undefined ? this.columnsOf(refusal) : [unconverted];
      return rows[0]!.record.reject('ROW_REJECTED', inColumns(columns, describeRefusal(refusal)));
    }
    const half = rows.length >> 1;
    await this.upsert(rows.slice(0, half));
    await this.upsert(rows.slice(half));
  }

  private rowOf(record: PendingRecord): Row | DataError {
    try {
      const fields = this.fieldsOf(record.value);
      const layout = this.table.layoutOf(fields);
      return { record, layout, values: layout.convert((fields as JsonObject).values) };
    } catch (error) {
      if (error instanceof DataError) return error;
      throw error;
    }
  }

  private *fittingRows(records: readonly PendingRecord[]): Generator<Row, void> {
    for (const record of records) {
      const row = this.rowOf(record);
      if (!(row instanceof DataError)) yield row;
    }
  }

  /** Gives the server's refusal, if the records may be its cause. */
  private async store(
    records: readonly PendingRecord[],
    statements: Statement[],
  ): Promise<StatementError | undefined> {
    const refusal = await this.commit(statements);
    if (!refusal) for (const record of records) record.confirm();
    return refusal;
  }

  /** The server's message does not name the column of a value that it cannot convert. */
  private async unconvertedColumn(rows: readonly Row[]): Promise<string | undefined> {
    const { statements } = rows[0]!.layout;
    const conversions = statements.conversions(rows.map(({ values }) => values));
    const refusal = await this.transact([this.versionCheck, ...conversions]);
    return refusal && statements.columns[conversions.indexOf(refusal.statement!)]?.name;
  }

  private columnsOf({ column, constraint = '' }: StatementError): readonly string[] {
    const { constraints } = this.table.description;
    if (column) return [column];
    return Object.hasOwn(constraints, constraint) ? constraints[constraint]! : [];
  }

  /** The check comes last, when the write's own lock keeps the table from changing. */
  private commit(statements: Statement[]): Promise<StatementError | undefined> {
    return this.transact([...statements, this.versionCheck]);
  }

  private async transact(statements: Statement[]): Promise<StatementError | undefined> {
    try {
      await this.database.transact(statements, this.signal);
      return undefined;
    } catch (error) {
      if (!isStatementError(error)) throw error;
      if (error.statement === this.versionCheck)
        throw error.code === DIVISION_BY_ZERO ? new TableChangedError() : error;
      if (mayBeAboutData(error)) return error;
      if (error.code !== LOCK_NOT_AVAILABLE) throw error;
      const message = `Another session holds a lock on the table ${this.table.description.name} or its rows`;
      throw new Error(message, { cause: error });
    }
  }
}
