import type { Cells } from './cells';
import type { Json } from './json';
import { JsonNumber } from './json-number';
import { JsonObject } from './json-object';
import type { Shape } from './shape';

/** What the text of a column's cells stands for. Any cell may be null instead. */
export enum CellType {
  Text,
  /** The cell has a value in `Cells.decimalsOf`. */
  Double,
  /** The cell is JSON as it stands: a number, `true` or `false`. */
  Literal,
}

/** The position of a key that no cell stands for. */
export const NO_CELL = -1;

/** By row, counted from a table's `firstRow`: what nodes have written in place of a column's cells. */
export type Written = (Json | undefined)[];

/** Records as a view of cells. A node changes a column by making another view. */
export class Table {
  /**
   * @param positions Of each key of `shape`, its cell within a row.
   * @param written By key. A row without a cell and a written value lacks that key.
   */
  constructor(
    readonly cells: Cells,
    public shape: Shape,
    readonly positions: number[] = shape.keys.map((_, slot) => slot),
    readonly types: CellType[] = shape.keys.map(() => CellType.Text),
    readonly written: (Written | undefined)[] = shape.keys.map(() => undefined),
    readonly firstRow = 0,
  ) {}

  /**
   * The table in which `key` is the column at `slot` read as `type`: in its old place, or last. Undefined if
   * something was written to either.
   */
  with(key: string, slot: number, type: CellType): Table | undefined {
    const { cells, shape, written } = this;
    const [positions, types] = [[...this.positions], [...this.types]];
    const old = shape.slotOf(key);
    if (written[slot] || written[old]) return undefined;
    const target = old < 0 ? positions.length : old;
    positions[target] = positions[slot]!;
    types[target] = type;
    if (old >= 0) return new Table(cells, shape, positions, types, written, this.firstRow);
    return new Table(cells, shape.toggled(key), positions, types, [...written, undefined], this.firstRow);
  }

  writtenAt(row: number, slot: number): Json | undefined {
    return this.written[slot]?.[row - this.firstRow];
  }

  valueAt(row: number, slot: number): Json | undefined {
    const written = this.writtenAt(row, slot);
    const position = this.positions[slot]!;
    if (written !== undefined || position === NO_CELL) return written;
    const text = this.cells.textAt(this.cells.placeOf(row, position));
    const type = this.types[slot];
    if (text === null || type === CellType.Text) return text;
    if (type === CellType.Literal) return text === 'true' || (text !== 'false' && new JsonNumber(text));
    return JsonNumber.doubleOfPlain(text);
  }

  recordAt(row: number): JsonObject {
    let { shape } = this;
    const values = new Array<Json>(this.positions.length);
    let count = 0;
    for (let slot = 0; slot < values.length; slot++) {
      const value = this.valueAt(row, slot);
      if (value === undefined) shape = shape.toggled(this.shape.keys[slot]!);
      else values[count++] = value;
    }
    if (count < values.length) values.length = count;
    return JsonObject.ofShape(shape, values);
  }
}

/** The rows of a table from `from` up to `to`. */
export class Rows {
  constructor(
    readonly table: Table,
    readonly from: number,
    readonly to: number,
  ) {}

  get length(): number {
    return this.to - this.from;
  }

  slice(start: number, end = this.length): Rows {
    return new Rows(this.table, this.from + start, this.from + end);
  }
}

/** Says of which rows a column's work cannot be sure. Those go through the node as records, one by one. */
export type Doubt = (from: number, to: number, doubt: (row: number) => unknown) => void;

/**
 * What a node does to a record, for all rows of a table at once. It is a shortcut for the usual rows, and never
 * fails: it gives undefined for a table that it cannot work on.
 */
export type TableStep = (
  table: Table,
) => { readonly table: Table; readonly doubts: readonly Doubt[] } | undefined;

/** One step of several. */
export function inTurn(steps: readonly TableStep[]): TableStep {
  return (table) => {
    const doubts: Doubt[] = [];
    for (const step of steps) {
      const result = step(table);
      if (!result) return undefined;
      table = result.table;
      doubts.push(...result.doubts);
    }
    return { table, doubts };
  };
}
