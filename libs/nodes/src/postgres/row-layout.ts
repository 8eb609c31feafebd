import { DataError, type Json } from '@dataflow-host/pipeline';
import type { TimeZone } from '../values';
import { baseOf, type Column, type DataType, type TableDescription } from './catalog';
import { RowStatements } from './row-statements';
import { inputFor, inputText, type ValueInput } from './value-input';

interface Rules {
  /** The node names the key, so a record must have all of it. */
  readonly needsKey: boolean;
  readonly timeZone?: TimeZone;
}

/** How records with the same fields become rows. */
export class RowLayout {
  readonly statements: RowStatements;
  private readonly inputs: readonly ValueInput[];
  /** Where in a row each column of the key stands, or -1. */
  private readonly keySlots: readonly number[];

  constructor(
    private readonly table: TableDescription,
    private readonly columns: readonly Column[],
    private readonly key: readonly Column[],
    private readonly rules: Rules,
  ) {
    this.keySlots = key.map((column) => columns.indexOf(column));
    const absent = key[this.keySlots.indexOf(-1)];
    if (absent && rules.needsKey) throw keyMissing(absent);
    this.inputs = columns.map(({ type }) => inputFor(type, rules.timeZone));
    this.statements = new RowStatements(table, columns, key);
  }

  /** The row for a record's values. Throws `DataError`, which names the column. */
  convert(values: readonly Json[]): readonly Json[] {
    // Most records are their own row.
    let changed: Json[] | undefined;
    for (let slot = 0; slot < values.length; slot++) {
      const value = this.inputOf(slot, values[slot]!);
      if (value === null) this.checkNull(this.columns[slot]!);
      if (value !== values[slot]) (changed ??= [...values])[slot] = value;
    }
    return changed ?? values;
  }

  /**
   * The same text for rows whose keys the server takes for equal, and seldom for others. Undefined if the
   * server makes the key.
   */
  roughKeyOf(row: readonly Json[]): string | undefined {
    const { key, keySlots } = this;
    if (key.length === 0 || keySlots.includes(-1)) return undefined;
    return keySlots.map((slot, part) => roughText(inputText(row[slot]!), key[part]!.type)).join();
  }

  private inputOf(slot: number, value: Json): Json {
    try {
      return this.inputs[slot]!(value);
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      throw new DataError(error.code, inColumns([this.columns[slot]!.name], error.message));
    }
  }

  private checkNull(column: Column): void {
    const isKey = this.key.includes(column);
    // Nulls never conflict, so each redelivery would add the row again.
    if (isKey && this.rules.needsKey) throw keyMissing(column);
    // A trigger may fill it in.
    if (column.isNotNull && (isKey || !this.table.hasTriggers))
      throw new DataError('ROW_REJECTED', inColumns([column.name], 'There is no value, and it is NOT NULL'));
  }
}

export function inColumns(names: readonly string[], message: string): string {
  if (names.length === 0) return message;
  return `Column${names.length > 1 ? 's' : ''} ${names.map((name) => `'${name}'`).join(', ')}: ${message}`;
}

function keyMissing({ name }: Column): DataError {
  return new DataError('KEY_MISSING', `The key '${name}' has no value`);
}

function roughText(text: string, type: DataType): string {
  const { name, category } = baseOf(type);
  if (category === 'S' || category === 'E') return text.trim().toLowerCase();
  if (category === 'N') return `${Number(text)}`;
  if (name === 'uuid') return text.toLowerCase().replace(/[^\da-f]/g, '');
  if (name === 'timestamptz') return `${Date.parse(text.replace(/[+-]\d\d$/, '$&:00'))}`;
  if (name === 'timestamp') return `${Date.parse(`${text.replace(/Z$/, '')}Z`)}`;
  return name === 'date' ? text.slice(0, 10) : '';
}
