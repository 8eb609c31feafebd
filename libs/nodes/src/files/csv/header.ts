import { DataError } from '@dataflow-host/pipeline';
import { type CellKind, formOf, kindOf } from './cell-forms';
import { ColumnSurvey } from './notation-survey';
import type { Row } from './row-splitter';

const COMMENT = /^(?:#[\s#]|\/\/|```)/;
const LONGEST_SUMMARY = 20;
const YEAR = /^(?:19|20)\d\d$/;
/** Marks a cell as a remark on its column, whatever that column holds. */
const ANNOTATION = /^(?:-|[[(].*[\])]|smp|avg|mean|std|min|max|tot|sum)$/i;
const UNIT = new RegExp(
  String.raw`^(?!#|n/a$)(?:\D{0,20}[/°%]\D{0,20}[23]?|[kmgµ]?(?:wh?|var?h?|a|hz|m|nm?|pa|bar|g|s)|` +
    'hpa|rpm|deg(?:rees?)? ?[cf]?|volts?|h|utc|ts|rn)$',
  'i',
);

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

export function withoutHash(row: Row): Row {
  const first = row.cells[0]!;
  const bare = first.replace(/^(?:(?:#+|\/\/)\s+|#(?=["\p{L}]))("?)(.+)\1$/u, '$2');
  return bare === first ? row : { ...row, cells: row.cells.with(0, bare) };
}

export const isComment = (row: Row): boolean =>
  COMMENT.test(row.cells[0]!) || (row.cells.includes('#') && filledCells(row).length === 1);

export const isValue = (kind: CellKind | undefined): boolean => kind === 'number' || kind === 'date';
const filledCells = (row: Row): string[] => row.cells.filter(Boolean);
const kindOfCell = (cell = ''): CellKind => kindOf(formOf(cell));
const hasValues = (row: Row): boolean => row.cells.some((cell) => isValue(kindOfCell(cell)));

/** The first rows of a file, without blank ones, and what their columns hold. */
export class TableSample {
  readonly kinds: CellKind[];
  private readonly usedColumns: number[];

  constructor(private readonly rows: readonly Row[]) {
    // The later half is past any titles, even in a short file.
    const table = rows.filter((row) => !isComment(row));
    const later = table.slice(table.length >> 1);
    const width = usualWidth(later);
    const regular = later.filter(({ cells }) => cells.length === width);
    // A header that comes again, with its units, says nothing about the columns.
    const withValues = regular.filter(hasValues);
    const body = withValues.length * 3 >= regular.length ? withValues : regular;
    this.kinds = Array.from({ length: width }, (_, position) => {
      const column = new ColumnSurvey('');
      for (const { cells, line } of body) column.observe(cells[position]!, line);
      return column.kind;
    });
    this.usedColumns = [...this.kinds.keys()].filter((position) => body.some(({ cells }) => cells[position]));
  }

  /** Finds the header below any titles and comments. Undefined unless one row alone could be it. */
  guessHeader(): Row | undefined {
    const rows = this.rows.filter((row) => !isComment(row));
    const firstData = rows.findIndex((row) => this.isFull(row) && this.isData(row));
    const head = this.withoutUnits(firstData < 0 ? rows : rows.slice(0, firstData));
    const full = head.filter((row, i) => this.isFull(row) && (i === 0 || !this.fits(row)));
    const firstFull = rows.find((row) => this.isFull(row));
    if (firstFull && !this.kinds.some(isValue)) return this.headerOverText(rows, firstFull);
    if (full.length === 0) return this.fullestOf(head) ?? this.headerBehindHash(rows[0]);
    const named = full.filter((row) => !hasValues(row));
    const [header, ...others] = named.length > 0 ? named : full;
    const hasRival = (named.length > 0 ? others : full).some((row) => row !== header && !this.recurs(row));
    const below = rows.filter((row) => row.line > header!.line && !this.isUnits(row));
    return hasRival || this.recurs(header!) || this.hasSecondTable(header!, below) ? undefined : header;
  }

  /** Units or statistics under the header, as data loggers write them. A row that could be a record is not. */
  isUnits(row: Row): boolean {
    const { cells } = withoutHash(row);
    let balance = 0;
    for (const [position, cell] of cells.entries()) {
      if (cell === '') continue;
      const isAnnotation = ANNOTATION.test(cell);
      if (!isValue(this.kinds[position])) {
        if (!isAnnotation) return false;
      } else if (isValue(kindOfCell(cell))) return false;
      else balance += isAnnotation || UNIT.test(cell) ? 1 : -1;
    }
    return balance > 0 && cells.length > 1;
  }

  /** Whether all the cells of a row that should be numbers or dates are words, as in a header. */
  isLabels(row: Row): boolean {
    const inValueColumns = row.cells.filter((_, position) => isValue(this.kinds[position]));
    return (
      new Set(inValueColumns).size === inValueColumns.length &&
      inValueColumns.every((cell) => kindOfCell(cell) === 'text') &&
      !hasValues(row)
    );
  }

  /** The first table may be a short summary, with the real header below it. */
  private hasSecondTable(header: Row, below: readonly Row[]): boolean {
    const at = below.findIndex((row) => this.isFull(row) && this.isLabels(row) && !this.recurs(row));
    const rival = below[at];
    if (!rival || at >= LONGEST_SUMMARY || rival === below.at(-1)) return false;
    const names = new Set(header.cells.map(looseName));
    const known = rival.cells.filter((cell) => cell && names.has(looseName(cell)));
    if (known.length * 2 > names.size && at > 0) return !this.isData(below[0]!);
    const isSetOff = rival.line > (below[at - 1] ?? header).line + 1;
    return (
      isSetOff || this.kinds.filter(isValue).length > 1 || below.slice(0, at).some((row) => !this.fits(row))
    );
  }

  /** A row is a record if records have one of its cells in the same column. */
  private recurs({ cells, line }: Row): boolean {
    const hasValueColumns = this.kinds.some(isValue);
    return this.rows.some(
      (other) =>
        other.line > line &&
        other.cells.some((cell, position) => cell !== '' && cell === cells[position]) &&
        (hasValueColumns ? this.isData(other) : other.cells.some((cell) => !cells.includes(cell))),
    );
  }

  /** With no numbers or dates to go by, only a row that is mostly empty can be told from the header. */
  private headerOverText(rows: readonly Row[], header: Row): Row | undefined {
    const above = rows.slice(0, rows.indexOf(header));
    const last = above.at(-1);
    if (!last) return this.recurs(header) ? undefined : header;
    const isSetOff = this.usedColumns.length > 2 || last.cells.length > 1 || header.line > last.line + 1;
    return this.fullestOf(above) ?? (isSetOff ? header : undefined);
  }

  /** The one comment above the records that names each column. */
  private headerBehindHash(firstRecord?: Row): Row | undefined {
    const wide = this.rows.filter(
      ({ line, cells }) => line < (firstRecord?.line ?? Infinity) && cells.length === this.kinds.length,
    );
    const [header, other] = this.withoutUnits(wide).filter((row) => this.isFull(row) && this.isLabels(row));
    return other || this.kinds.length < 2 ? undefined : header;
  }

  /** Names such as V and A look like units, so those rows go only if another could be the header. */
  private withoutUnits(rows: Row[]): Row[] {
    const others = rows.filter((row) => !this.isUnits(row));
    return others.some((row) => this.isHalfFull(row)) ? others : rows;
  }

  /** A header that leaves some columns unnamed. */
  private fullestOf(rows: readonly Row[]): Row | undefined {
    const [first, other] = rows.filter((row) => this.isHalfFull(row) && !this.isData(row));
    return other ? undefined : first;
  }

  private isHalfFull(row: Row): boolean {
    return filledCells(row).length * 2 > this.usedColumns.length;
  }

  /** The first column may lack a name, as a data frame's index does. */
  private isFull({ cells }: Row): boolean {
    return this.usedColumns.every((position) => cells[position] || (position === 0 && cells.length > 1));
  }

  private fits({ cells }: Row): boolean {
    return cells.every((cell, position) => ['missing', this.kinds[position]].includes(kindOfCell(cell)));
  }

  private isData({ cells }: Row): boolean {
    const values = cells.filter((cell, position) => cell && isValue(this.kinds[position]));
    if (values.length > 1 && values.every((cell, i) => YEAR.test(cell) && cell !== values[i - 1]))
      return false;
    let [fitting, unfitting] = [0, 0];
    for (const [position, expected] of this.kinds.entries()) {
      const kind = kindOfCell(cells[position]);
      if (!isValue(expected) || kind === 'missing') continue;
      if (kind === expected) fitting++;
      else unfitting++;
    }
    return fitting > 0 && fitting >= unfitting;
  }
}
