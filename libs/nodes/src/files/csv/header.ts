import { DataError } from '@dataflow-host/pipeline';
import { type CellKind, formOf, kindOf } from './cell-forms';
import { ColumnSurvey } from './notation-survey';
import type { Row } from './row-splitter';

const COMMENT = /^(?:#[\s#]|\/\/|```)/;
const YEAR = /^(?:19|20)\d\d$/;
/** Marks a cell as a remark on its column, whatever that column holds. */
const ANNOTATION = /^(?:-|[[(].*[\])]|smp|avg|mean|std|min|max|tot|sum)$/i;
const UNIT = new RegExp(
  String.raw`^(?!#|n/a$)(?:\D{0,20}[/°%]\D{0,20}[23]?|[kmgµ]?(?:wh?|var?h?|a|hz|m|nm?|pa|bar|g|s)|` +
    'hpa|rpm|deg(?:rees?)? ?[cf]?|volts?|h|utc|ts|rn)$',
  'i',
);
const TOTAL = /^(?:(?:grand |sub)?totals?|summe|sum|gesamt):?$/i;

/** Names match whatever their letter case, padding and marks between words. */
export const looseName = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_]+|(?<=\p{L})-(?=\p{L})|^#(?=.)/gu, '');

/** The position of a column in the header, or -1. The closest spelling wins. */
export function positionOf(name: string, { cells, line }: Row): number {
  for (const spell of [
    (text: string) => text.trim(),
    (text: string) => text.trim().toLowerCase(),
    looseName,
  ]) {
    const wanted = spell(name);
    const found = cells.flatMap((cell, position) => (spell(cell) === wanted ? [position] : []));
    if (found.length > 1) {
      throw new DataError('CSV_AMBIGUOUS', `The header in line ${line} has the column '${name}' twice`);
    }
    if (found.length === 1) return found[0]!;
  }
  return -1;
}

/** The most frequent number of cells; of equally frequent ones the first seen. */
export function usualWidth(rows: readonly Row[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

export const isComment = (row: Row): boolean => COMMENT.test(row.cells[0]!);

const filledCells = (row: Row): string[] => row.cells.filter(Boolean);
const isValue = (kind: CellKind): boolean => kind === 'number' || kind === 'date';
const hasValues = (row: Row): boolean => row.cells.some((cell) => isValue(kindOf(formOf(cell))));

/** The first rows of a file, without blank ones, and what their columns hold. */
export class TableSample {
  private readonly kinds: CellKind[];
  private readonly usedColumns: number[];

  constructor(private readonly rows: readonly Row[]) {
    // The later half is past any titles, even in a short file.
    const later = rows.slice(rows.length >> 1);
    const width = usualWidth(later);
    const body = later.filter(({ cells }) => cells.length === width);
    this.kinds = Array.from({ length: width }, (_, position) => {
      const column = new ColumnSurvey('');
      for (const { cells, line } of body) column.observe(cells[position]!, line);
      return column.kind;
    });
    this.usedColumns = [...this.kinds.keys()].filter((position) => body.some(({ cells }) => cells[position]));
  }

  /** Finds the header below any titles and comments. Undefined if no row is clearly the one. */
  guessHeader(): Row | undefined {
    const { rows } = this;
    const full = rows.findIndex((row) => this.isFull(row) && !isComment(row));
    if (full < 0) return this.fullestOf(rows);
    const firstData = rows.findIndex((row, i) => i >= full && this.isData(row));
    if (firstData < 0) return this.headerOverText(full);
    const candidates = rows.slice(full, firstData).filter((row) => this.isFull(row) && !isComment(row));
    if (candidates.length === 0) return this.fullestOf(rows.slice(0, full));
    const header = candidates.find((row) => !hasValues(row)) ?? candidates[0]!;
    const last = candidates.at(-1)!;
    const isApart = last.line - header.line > rows.indexOf(last) - rows.indexOf(header);
    return isApart && !this.isUnits(last) ? undefined : header;
  }

  /** Units or statistics under the header, as data loggers write them. A row that could be a record is not. */
  isUnits({ cells }: Row): boolean {
    let balance = 0;
    for (const [position, cell] of cells.entries()) {
      if (cell === '') continue;
      const isAnnotation = ANNOTATION.test(cell);
      if (!isValue(this.kinds[position] ?? 'text')) {
        if (!isAnnotation) return false;
      } else if (isValue(kindOf(formOf(cell)))) return false;
      else balance += isAnnotation || UNIT.test(cell) ? 1 : -1;
    }
    return balance > 0 && cells.length > 1;
  }

  /** A row labelled as a total, with that label in place of a number or date, or without the records' date. */
  isTotals({ cells }: Row): boolean {
    if (!TOTAL.test(cells[0]!)) return false;
    return (
      isValue(this.kinds[0] ?? 'text') ||
      this.kinds.some((kind, position) => kind === 'date' && !cells[position])
    );
  }

  /** With no numbers or dates to go by, only a row that is mostly empty can be told from the header. */
  private headerOverText(full: number): Row | undefined {
    const above = this.rows.slice(0, full).filter((row) => !isComment(row));
    const header = this.rows[full]!;
    const last = above.at(-1);
    if (!last) return header;
    const isSetOff = this.usedColumns.length > 2 || last.cells.length > 1 || header.line > last.line + 1;
    return this.fullestOf(above) ?? (isSetOff ? header : undefined);
  }

  /** A header that leaves some columns unnamed. */
  private fullestOf(rows: readonly Row[]): Row | undefined {
    const [fullest] = rows.toSorted((a, b) => filledCells(b).length - filledCells(a).length);
    return fullest && filledCells(fullest).length * 2 > this.usedColumns.length && !this.isData(fullest)
      ? fullest
      : undefined;
  }

  /** The first column may lack a name, as a data frame's index does. */
  private isFull({ cells }: Row): boolean {
    return this.usedColumns.every((position) => cells[position] || (position === 0 && cells.length > 1));
  }

  private isData({ cells }: Row): boolean {
    const values = cells.filter((cell, position) => cell && isValue(this.kinds[position] ?? 'text'));
    if (values.length > 1 && values.every((cell, i) => YEAR.test(cell) && cell !== values[i - 1]))
      return false;
    let [fitting, unfitting] = [0, 0];
    for (const [position, expected] of this.kinds.entries()) {
      const kind = kindOf(formOf(cells[position] ?? ''));
      if (!isValue(expected) || kind === 'missing') continue;
      if (kind === expected) fitting++;
      else unfitting++;
    }
    return fitting > 0 && fitting >= unfitting;
  }
}
