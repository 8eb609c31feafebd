import { type Json, JsonArray, JsonObject, Shape, stringifyJson } from '@dataflow-host/pipeline';
import { type Column, TABLE_VERSION, type TableDescription } from './catalog';
import type { Statement } from './transaction';
import { isJsonType } from './value-input';

type Rows = readonly (readonly Json[])[];

/** A wait for a lock ends after this, so that it shows as an outage and holds no connection. */
export const LIMIT_LOCK_WAIT = "set_config('lock_timeout', '3s', true)";
/** Our half of the key of an advisory lock, "dflw" in ASCII. The other half is the table. */
const LOCK_SPACE = 0x64666c77;

const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;
const namesOf = (columns: readonly Column[]): string => columns.map(({ name }) => quote(name)).join(', ');

/** Fails, by a division by zero, if the table is no longer as it was described. */
export function versionCheck({ name, version }: TableDescription): Statement {
  return {
    sql: `SELECT 1 / count(*) FROM pg_class t WHERE t.oid = to_regclass($1) AND ${TABLE_VERSION} = $2`,
    parameters: [name, version],
  };
}

/** The SQL for rows that have the same columns. Values travel apart from it, as JSON or as `COPY` data. */
export class RowStatements {
  /** `COPY` stores the rows as the upsert would, or fails. */
  readonly canCopy: boolean;
  private readonly shape: Shape;
  private readonly upsertSql: string;
  private readonly updatesFirst: boolean;
  private readonly isKeyDeferrable: boolean;
  private readonly hasKey: boolean;

  constructor(
    private readonly table: TableDescription,
    readonly columns: readonly Column[],
    private readonly key: readonly Column[],
  ) {
    const indexes = table.uniqueIndexes.filter(
      (index) => index.columns.length === key.length && key.every(({ name }) => index.columns.includes(name)),
    );
    this.canCopy =
      table.takesCopy &&
      (key.length === 0 || indexes.length > 0) &&
      columns.every(({ type, isAlwaysGenerated }) => !isAlwaysGenerated && !'AC'.includes(type.category));
    this.hasKey = key.length > 0 && key.every((column) => columns.includes(column));
    this.isKeyDeferrable = indexes.some(({ isDeferrable }) => isDeferrable);
    // ON CONFLICT checks the new row before it looks for the old one, which has what the record leaves out.
    const isPartial = table.columns.some(
      (column) => !columns.includes(column) && (table.hasChecks || (column.isNotNull && !column.hasDefault)),
    );
    this.updatesFirst = this.hasKey && (isPartial || this.isKeyDeferrable);
    this.shape = new Shape(columns.map((_, slot) => `c${slot}`));
    this.upsertSql = this.writeUpsert();
  }

  copy(copyData: Iterable<Buffer>): Statement[] {
    const sql = `COPY ${this.table.name} (${namesOf(this.columns)}) FROM STDIN`;
    return [this.opening(true), { sql, copyData }];
  }

  upsert(rows: Rows): Statement[] {
    const json = jsonOf(rows.map((row) => JsonObject.ofShape(this.shape, row)));
    return [this.opening(this.updatesFirst), { sql: this.upsertSql, parameters: [json] }];
  }

  /** For each column, a statement that converts its values and writes nothing. */
  conversions(rows: Rows): Statement[] {
    return this.columns.map((column, slot) => ({
      sql: `SELECT count(${this.valueOf(column)}) FROM json_to_recordset($1) AS r (${this.fieldOf(column)})`,
      parameters: [jsonOf(rows.map((row) => JsonObject.of({ [`c${slot}`]: row[slot] })))],
    }));
  }

  /**
   * Upserts lock their rows in the order of the key, so they cannot deadlock. A statement that takes the
   * rows in another order waits until no other writer of ours, in any replica, is at work on the table.
   */
  private opening(isUnordered: boolean): Statement {
    const lock = `pg_advisory_xact_lock${isUnordered ? '' : '_shared'}(${LOCK_SPACE}, ${+this.table.oid | 0})`;
    return { sql: `SELECT ${LIMIT_LOCK_WAIT}${this.key.length > 0 ? `, ${lock}` : ''}` };
  }

  private writeUpsert(): string {
    const { table, columns, key } = this;
    const insert = `INSERT INTO ${table.name} (${namesOf(columns)})`;
    const changed = columns.filter((column) => !key.includes(column));
    const assign = (from: string): string =>
      changed.map(({ name }) => `${quote(name)} = ${from}.${quote(name)}`).join(', ');
    const action = changed.length > 0 ? `UPDATE SET ${assign('excluded')}` : 'NOTHING';
    const onConflict =
      key.length > 0 && !this.isKeyDeferrable ? `ON CONFLICT (${namesOf(key)}) DO ${action}` : '';
    if (!this.updatesFirst) return `${insert} ${this.selectRows()} ${onConflict}`;

    const sameKey = key.map(({ name }) => `stored.${quote(name)} = incoming.${quote(name)}`).join(' AND ');
    const update = `UPDATE ${table.name} AS stored SET ${assign('incoming')} FROM incoming WHERE ${sameKey}`;
    return (
      `WITH incoming (${namesOf(columns)}) AS (${this.selectRows()})` +
      (changed.length > 0 ? `, updated AS (${update})` : '') +
      ` ${insert} SELECT * FROM incoming WHERE NOT EXISTS (SELECT FROM ${table.name} AS stored WHERE ${sameKey})` +
      ` ${onConflict}`
    );
  }

  /** The rows in the order of their keys, and of rows with one key the last. */
  private selectRows(): string {
    const values = this.columns.map((column) => this.valueOf(column)).join(', ');
    const fields = this.columns.map((column) => this.fieldOf(column)).join(', ');
    const source = `ROWS FROM (json_to_recordset($1) AS (${fields})) WITH ORDINALITY AS r`;
    if (!this.hasKey) return `SELECT ${values} FROM ${source}`;
    const key = this.key.map((column) => this.valueOf(column)).join(', ');
    return `SELECT DISTINCT ON (${key}) ${values} FROM ${source} ORDER BY ${key}, r.ordinality DESC`;
  }

  /** JSON travels as text, since `json_to_recordset` refuses a `\u0000` that a `json` column takes. */
  private fieldOf(column: Column): string {
    return `c${this.columns.indexOf(column)} ${isJsonType(column.type) ? 'text' : column.declaration}`;
  }

  private valueOf(column: Column): string {
    return `r.c${this.columns.indexOf(column)}${isJsonType(column.type) ? `::${column.declaration}` : ''}`;
  }
}

const jsonOf = (objects: readonly Json[]): string => stringifyJson(JsonArray.of(objects));
