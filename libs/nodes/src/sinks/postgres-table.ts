import { type Json, JsonObject, type Shape } from '@dataflow-host/pipeline';

/** PostgreSQL cuts longer names short. */
const LONGEST_NAME_BYTES = 63;

/** Takes the table's name as a parameter: exactly as written, or else as SQL reads it. */
export const DESCRIBE_TABLE = `
  SELECT attrelid::regclass::text AS "table", attname AS name, format_type(atttypid, atttypmod) AS type,
    EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'p' AND attnum = ANY (conkey)) AS "isPrimary"
  FROM pg_attribute
  WHERE attrelid = coalesce(to_regclass(quote_ident($1)), to_regclass($1)) AND attnum > 0 AND NOT attisdropped`;

/** A row of `DESCRIBE_TABLE`. The server has quoted `table` and `type`. */
export interface Column {
  readonly table: string;
  readonly name: string;
  readonly type: string;
  readonly isPrimary: boolean;
}

/** How rows with the same fields are written. */
export interface Upsert {
  /** Its one parameter is the rows as a JSON array. */
  readonly sql: string;
  /** Where in a row each column of the key stands, or -1. */
  readonly keySlots: readonly number[];
}

const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;
const simplify = (name: string): string => name.toLowerCase().replaceAll('_', '');

/** A table as the catalog describes it, and the statements that write to it. */
export class PostgresTable {
  readonly name: string;
  readonly key: readonly Column[];
  private readonly upserts = new WeakMap<Shape, Upsert | string>();

  /** Throws if the table lacks a column that the node names. Without `key`, the primary key is used. */
  constructor(
    private readonly columns: readonly Column[],
    key: readonly string[] | undefined,
    mapped: readonly string[],
  ) {
    this.name = columns[0]!.table;
    const known = (name: string): Column => {
      const column = this.columnFor(name);
      if (!column) throw new Error(this.lacks(name));
      return column;
    };
    mapped.forEach(known);
    this.key = key?.map(known) ?? columns.filter(({ isPrimary }) => isPrimary);
  }

  /** The statement for a row, or the reason why the row does not fit. */
  upsertFor(row: Json): Upsert | string {
    if (!(row instanceof JsonObject) || row.keys.length === 0) return 'A row must be an object with fields';
    let upsert = this.upserts.get(row.shape);
    if (upsert === undefined) this.upserts.set(row.shape, (upsert = this.plan(row.keys)));
    return upsert;
  }

  private plan(fields: readonly string[]): Upsert | string {
    const columns: Column[] = [];
    for (const field of fields) {
      const column = this.columnFor(field);
      if (!column) return this.lacks(field);
      if (columns.includes(column)) return `Two fields belong to the column '${column.name}'`;
      columns.push(column);
    }
    const names = (list: readonly Column[]): string => list.map(({ name }) => quote(name)).join(', ');
    const changes = columns
      .filter((column) => !this.key.includes(column))
      .map(({ name }) => `${quote(name)} = excluded.${quote(name)}`);
    const action = changes.length > 0 ? `UPDATE SET ${changes.join(', ')}` : 'NOTHING';
    const typed = fields.map((field, slot) => `${quote(field)} ${columns[slot]!.type}`);
    return {
      sql:
        `INSERT INTO ${this.name} (${names(columns)}) SELECT * FROM json_to_recordset($1) AS r (${typed.join(', ')})` +
        (this.key.length > 0 ? ` ON CONFLICT (${names(this.key)}) DO ${action}` : ''),
      keySlots: this.key.map((column) => columns.indexOf(column)),
    };
  }

  /** `WindSpeed` also finds `windspeed` and `wind_speed`, if only one column is that like it. */
  private columnFor(field: string): Column | undefined {
    const exact = this.columns.find(({ name }) => name === field);
    if (exact || Buffer.byteLength(field) > LONGEST_NAME_BYTES) return exact;
    const similar = this.columns.filter(({ name }) => simplify(name) === simplify(field));
    return similar.length === 1 ? similar[0] : undefined;
  }

  private lacks(field: string): string {
    return `The table ${this.name} has no column for '${field}'`;
  }
}
