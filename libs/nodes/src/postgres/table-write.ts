import { DataError, type Json, type JsonObject } from '@dataflow-host/pipeline';
import type { PendingRecord } from '../connector';
import type { CopyData } from './copy-data';
import type { PostgresDatabase } from './postgres-database';
import type { PostgresTable } from './postgres-table';
import { inColumns, type RowLayout } from './row-layout';
import { versionCheck } from './row-statements';
import { describeRefusal, isAboutData, LOCK_NOT_AVAILABLE, mayBeAboutData } from './sql-state';
import { isStatementError, type Statement, type StatementError } from './transaction';

const DIVISION_BY_ZERO = '22012';

/** The table was altered after it was described. Nothing was written or rejected on the old description. */
export class TableChangedError extends Error {}

export interface Row {
  readonly record: PendingRecord;
  readonly layout: RowLayout;
  /** Not kept for a row that went into `COPY` data, which seldom needs them again. */
  values?: readonly Json[];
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

  /** Rejects the records that cannot be rows of the table, and adds the others to `copyData`. */
  async rowsOf(records: readonly PendingRecord[], copyData?: CopyData): Promise<Row[]> {
    const rows: Row[] = [];
    const misfits = new Map<PendingRecord, DataError>();
    for (const record of records) {
      try {
        const fields = this.fieldsOf(record.value);
        const layout = this.table.layoutOf(fields);
        const values = layout.convert((fields as JsonObject).values);
        copyData?.add(values);
        rows.push({ record, layout, values: copyData ? undefined : values });
      } catch (error) {
        if (!(error instanceof DataError)) throw error;
        misfits.set(record, error);
      }
    }
    if (misfits.size > 0) await this.commit([]);
    for (const [record, { code, message }] of misfits) record.reject(code, message);
    return rows;
  }

  valuesOf(row: Row): readonly Json[] {
    return (row.values ??= row.layout.convert((this.fieldsOf(row.record.value) as JsonObject).values));
  }

  /** Stores rows of one layout the quickest way. Gives false, and stores none, unless all are new and good. */
  async copy(rows: readonly Row[], data: CopyData): Promise<boolean> {
    return !(await this.store(rows, rows[0]!.layout.statements.copy(data)));
  }

  /** Takes rows of one layout. A statement that is refused is halved until the bad rows stand alone. */
  async upsert(rows: readonly Row[]): Promise<void> {
    const values = rows.map((row) => this.valuesOf(row));
    const refusal = await this.store(rows, rows[0]!.layout.statements.upsert(values));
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

  /** Gives the server's refusal, if the rows may be its cause. */
  private async store(rows: readonly Row[], statements: Statement[]): Promise<StatementError | undefined> {
    const refusal = await this.commit(statements);
    if (!refusal) for (const { record } of rows) record.confirm();
    return refusal;
  }

  /** The server's message does not name the column of a value that it cannot convert. */
  private async unconvertedColumn(rows: readonly Row[]): Promise<string | undefined> {
    const { statements } = rows[0]!.layout;
    const conversions = statements.conversions(rows.map((row) => this.valuesOf(row)));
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
