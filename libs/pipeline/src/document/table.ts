import type { Cells } from './cells';
import type { Json } from './json';
import { JsonNumber } from './json-number';
import { JsonObject } from './json-object';
import type { Shape } from './shape';

/** What the text of a column's cells stands for. Any cell may be null instead. */
export enum CellType {
  Text,
  /** The cell is one for `Cells.decimalAt`. */
  Double,
  /** The same without a point. */
  Integer,
}

/** Records of one shape, as a view of cells. A node changes a column by making another view. */
export class Table {
  /**
   * @param positions Of each key of `shape`, its cell within a row.
   */
  constructor(
    readonly cells: Cells,
    readonly shape: Shape,
    readonly positions: readonly number[] = shape.keys.map((_, slot) => slot),
    readonly types: readonly CellType[] = shape.keys.map(() => CellType.Text),
  ) {}

  /** The table in which `key` is the column at `slot` read as `type`: in its old place, or last. */
  with(key: string, slot: number, type: CellType): Table {
    const { cells, shape } = this;
    const [positions, types] = [[...this.positions], [...this.types]];
    const old = shape.slotOf(key);
    const target = old < 0 ? positions.length : old;
    positions[target] = positions[slot]!;
    types[target] = type;
    return new Table(cells, old < 0 ? shape.toggled(key) : shape, positions, types);
  }

  valueAt(row: number, slot: number): Json {
    const text = this.cells.textAt(this.cells.placeOf(row, this.positions[slot]!));
    const type = this.types[slot];
    if (text === null || type === CellType.Text) return text;
    if (type === CellType.Integer) return new JsonNumber(text);
    return JsonNumber.doubleOfDecimal(text) ?? JsonNumber.double(Number(text));
  }

  recordAt(row: number): JsonObject {
    const values = new Array<Json>(this.positions.length);
    for (let slot = 0; slot < values.length; slot++) values[slot] = this.valueAt(row, slot);
    return JsonObject.ofShape(this.shape, values);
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
export type Doubt = (from: number, to: number, doubt: (row: number) => void) => void;

/**
 * What a node does to a record, for all rows of a table at once. It is a shortcut for the usual rows, and never
 * fails: it gives undefined for a table that it cannot work on.
 */
export type TableStep = (
  table: Table,
) => { readonly table: Table; readonly doubts: readonly Doubt[] } | undefined;

/** One step of several. Undefined if one of them is. */
export function inTurn(steps: readonly (TableStep | undefined)[]): TableStep | undefined {
  if (!steps.every((step) => step !== undefined)) return undefined;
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
