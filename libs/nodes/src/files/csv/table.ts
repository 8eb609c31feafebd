import { positionOf, TableSample, usualWidth } from './header';
import type { Layout } from './layout';
import { BROKEN_ROW, type Row } from './row-splitter';

export interface Column {
  readonly name: string;
  readonly position: number;
}

/** The columns that become a record's fields, and which rows fit them. */
export class Table {
  readonly columns: readonly Column[];
  /** Up to the last column that has a name or values. */
  private readonly width: number;
  /** Some programs end each row with a delimiter. */
  private readonly paddedWidth: number;
  private readonly sample: TableSample;

  /** @param wanted The columns to keep. Without a header, their names in order. */
  constructor({ header, firstRows }: Layout, wanted: readonly string[] = []) {
    this.sample = new TableSample(firstRows);
    const usual = usualWidth(firstRows);
    const names = header?.cells ?? (wanted.length > 0 ? wanted : new Array<string>(usual).fill(''));
    const regularRows = firstRows.filter(({ cells }) => cells.length === usual);
    const isUsed = (position: number): boolean =>
      !header || names[position] !== '' || regularRows.some(({ cells }) => cells[position]);
    const used = [...names.keys()].filter(isUsed);
    this.width = (used.at(-1) ?? -1) + 1;
    this.paddedWidth = Math.max(usual, names.length);
    if (header && wanted.length > 0) {
      this.columns = wanted.map((name) => ({ name, position: positionOf(name, header) }));
    } else {
      // An unnamed column between others is kept even if it starts empty, since values may follow.
      this.columns = distinctNames(names.slice(0, this.width)).map((name, position) => ({ name, position }));
    }
  }

  /** Why the row is no record, in words that complete "Line 2 …". */
  faultOf(row: Row): { code: string; reason: string } | undefined {
    const { cells } = row;
    if (row.isBroken) return { code: 'CSV_UNPARSABLE_ROW', reason: BROKEN_ROW };
    if (this.sample.isTotals(row))
      return { code: 'CSV_TOTALS_ROW', reason: 'is a row of totals, not a record' };
    const { width } = this;
    if (cells.length === width) return undefined;
    const isPadded = cells.length > width && cells.length <= this.paddedWidth;
    if (isPadded && cells.slice(width).every((cell) => cell === '')) return undefined;
    const count = cells.length === 1 ? '1 cell' : `${cells.length} cells`;
    return { code: 'CSV_RAGGED_ROW', reason: `has ${count}, but the table has ${width} columns` };
  }
}

/** An unnamed column is called after its position, and a repeated name gets a number. */
function distinctNames(written: readonly string[]): string[] {
  const names = written.map((name, position) => name.trim() || `column${position + 1}`);
  const taken = new Set(names);
  const lastNumber = new Map<string, number>();
  return names.map((name) => {
    let number = lastNumber.get(name);
    if (number === undefined) {
      lastNumber.set(name, 1);
      return name;
    }
    while (taken.has(`${name}_${++number}`));
    lastNumber.set(name, number);
    taken.add(`${name}_${number}`);
    return `${name}_${number}`;
  });
}
