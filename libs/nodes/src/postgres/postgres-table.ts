import { DataError, type Json, JsonObject, type Shape } from '@dataflow-host/pipeline';
import type { TimeZone } from '../values';
import type { Column, TableDescription } from './catalog';
import { RowLayout } from './row-layout';

/** PostgreSQL cuts longer names short. */
const LONGEST_NAME_BYTES = 63;
const MOST_LAYOUTS = 1000;

export interface Destination {
  readonly table: string;
  readonly key?: readonly string[];
  /** The columns that the node names. */
  readonly columns: readonly string[];
  readonly timeZone?: TimeZone;
}

const simplify = (name: string): string => name.toLowerCase().replaceAll('_', '');

/** Finds the columns of a table for the fields of a record. */
export class PostgresTable {
  private readonly key: readonly Column[];
  private readonly byShape = new WeakMap<Shape, RowLayout>();
  private readonly byFields = new Map<string, RowLayout>();

  /** Throws if the table lacks a column that the node names. Without `key`, the primary key is used. */
  constructor(
    readonly description: TableDescription,
    private readonly destination: Destination,
  ) {
    const known = (name: string): Column => {
      const column = this.columnFor(name);
      if (!column) throw new Error(this.lacks(name));
      return column;
    };
    destination.columns.forEach(known);
    const primaryKey = description.uniqueIndexes.find(({ isPrimary }) => isPrimary)?.columns ?? [];
    this.key = (destination.key ?? primaryKey).map(known);
  }

  /** Records with the same fields get the same layout. Throws `DataError` if the record does not fit. */
  layoutOf(record: Json): RowLayout {
    if (!(record instanceof JsonObject) || record.keys.length === 0)
      throw new DataError('ROW_DOES_NOT_FIT', 'A row must be an object with fields');
    let layout = this.byShape.get(record.shape);
    if (layout) return layout;
    const fields = JSON.stringify(record.keys);
    layout = this.byFields.get(fields) ?? this.newLayout(record.keys);
    if (this.byFields.size === MOST_LAYOUTS) this.byFields.clear();
    this.byFields.set(fields, layout);
    this.byShape.set(record.shape, layout);
    return layout;
  }

  private newLayout(fields: readonly string[]): RowLayout {
    const columns: Column[] = [];
    for (const field of fields) {
      const column = this.columnFor(field);
      if (!column) throw new DataError('ROW_DOES_NOT_FIT', this.lacks(field));
      if (columns.includes(column))
        throw new DataError('ROW_DOES_NOT_FIT', `Two fields belong to the column '${column.name}'`);
      columns.push(column);
    }
    const { key, timeZone } = this.destination;
    return new RowLayout(this.description, columns, this.key, { needsKey: key !== undefined, timeZone });
  }

  /** `WindSpeed` also finds `windspeed` and `wind_speed`, if only one column is that like it. */
  private columnFor(field: string): Column | undefined {
    const { columns } = this.description;
    const exact = columns.find(({ name }) => name === field);
    if (exact || Buffer.byteLength(field) > LONGEST_NAME_BYTES) return exact;
    const similar = columns.filter(({ name }) => simplify(name) === simplify(field));
    return similar.length === 1 ? similar[0] : undefined;
  }

  private lacks(field: string): string {
    return `The table ${this.description.name} has no column for '${field}'`;
  }
}
