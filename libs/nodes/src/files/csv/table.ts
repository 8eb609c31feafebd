import { DataError, interned, Shape } from '@dataflow-host/pipeline';
import { formOf } from './cell-forms';
import { isValue, looseName, positionOf, TableSample, usualWidth } from './header';
import { quoted } from './layout';
import { isNoneOf, type Probe, startsWithDigit } from './probes';
import { BROKEN_ROW, type Row } from './row-splitter';

export interface Column {
  readonly name: string;
  readonly position: number;
}

/** Why a row is no record. `reason` completes "Line 2 …". */
export interface RowFault {
  readonly code: string;
  readonly reason: string;
}

/** What makes a row a record beyond doubt, in terms that can be checked on its bytes. */
export interface PlainRow {
  /** Of the columns. */
  readonly positions: readonly number[];
  /** Any further cells are empty. */
  readonly leastCells: number;
  readonly mostCells: number;
  /** The position of the cell that must pass `fitsProbe`. */
  readonly probe: number;
  readonly fitsProbe: Probe;
  readonly mayBeEmpty: boolean;
}

const TOTAL = /^(?:(?:grand |sub)?totals?|summe?|gesamt(?:summe)?):?$/i;
const STATISTIC = /^[$#*\s]*(?:average|avg|mean|mittel(?:wert)?|m(?:in|ax)(?:imum)?|ende?)[$:*\s]*\d*$/i;
const TALLY =
  /(?<!\p{L})(?:(?:sub)?totals?|summe?|gesamt(?:summe)?|count|anzahl|rows|records|lines|zeilen|trailer|eof|end of)(?!\p{L})/iu;
const isSummaryLabel = (cell: string): boolean => TALLY.test(cell) || STATISTIC.test(cell);
const SHORTEST_DATE = '1/1/26'.length;
const TOTALS_ROW = { code: 'CSV_TOTALS_ROW', reason: 'is a row of totals or labels, not a record' };

/** The columns below one header that become a record's fields, and which rows fit them. */
export class Table {
  readonly columns: readonly Column[];
  readonly shape: Shape;
  readonly sample: TableSample;
  /** Up to the last column that has a name or values. */
  private readonly width: number;
  /** Some programs end each row with a delimiter. */
  private readonly paddedWidth: number;
  private readonly names: ReadonlySet<string>;
  /** The column that tells best a record from other rows: that of the dates, or else one of numbers. */
  private readonly probe: number;
  private readonly hasDates: boolean;

  /**
   * @param rows The first below the header.
   * @param wanted The columns to keep. Without a header, their names in order.
   */
  constructor(
    readonly header: Row | undefined,
    rows: readonly Row[],
    private readonly wanted: readonly string[] = [],
    leastWidth = 0,
  ) {
    this.sample = new TableSample(rows.slice(0, 200));
    const usual = usualWidth(rows);
    const names = header?.cells ?? (wanted.length > 0 ? wanted : new Array<string>(usual).fill(''));
    const regularRows = rows.filter(({ cells }) => cells.length === usual);
    const isUsed = (name: string, position: number): boolean =>
      !header || name !== '' || regularRows.some(({ cells }) => cells[position]);
    this.width = Math.max(names.findLastIndex(isUsed) + 1, leastWidth);
    this.paddedWidth = Math.max(usual, names.length);
    if (header && wanted.length > 0) {
      this.columns = wanted.map((name) => ({ name, position: positionOf(name, header) }));
    } else {
      // An unnamed column between others is kept even if it starts empty, since values may follow.
      this.columns = distinctNames(names.slice(0, this.width)).map((name, position) => ({ name, position }));
    }
    this.shape = new Shape(this.columns.map(({ name }) => interned(name)));
    this.names = new Set(names.filter(Boolean).map(looseName));
    const { kinds } = this.sample;
    this.hasDates = kinds.includes('date');
    this.probe = kinds.indexOf(this.hasDates ? 'date' : 'number');
  }

  /** Undefined for a table whose header could pass for a record. */
  get plainRow(): PlainRow | undefined {
    const { probe, hasDates } = this;
    if (probe >= this.width || /^-?\d/.test(this.header?.cells[probe] ?? '')) return undefined;
    const positions = this.columns.map(({ position }) => position);
    if (new Set(positions).size < positions.length) return undefined;
    return {
      positions,
      leastCells: this.width,
      mostCells: this.paddedWidth,
      probe: Math.max(probe, 0),
      fitsProbe: probe < 0 ? isNoneOf(this.names) : startsWithDigit(hasDates ? SHORTEST_DATE : 1),
      // Without dates, an empty cell is what tells a row of totals.
      mayBeEmpty: hasDates || probe <= 0,
    };
  }

  /** A quick test that nearly every record passes, and no header, total or ragged row. */
  isPlainly({ cells }: Row): boolean {
    const { probe, header } = this;
    if (cells.length !== this.width && !this.isPadded(cells)) return false;
    const cell = cells[Math.max(probe, 0)] ?? '';
    if (probe < 0) return cell !== '' && !this.names.has(looseName(cell));
    const first = cell.charCodeAt(cell[0] === '-' ? 1 : 0);
    if (!(first >= 48 && first <= 57) || cell === header?.cells[probe]) return false;
    return this.hasDates ? cell.length >= SHORTEST_DATE : probe === 0 || !isSummaryLabel(cells[0]!);
  }

  /**
   * The table that begins with `row`, if that is a header once more. Throws if it lacks a wanted column.
   * @param followsRecords Below records, the name of the column of dates is enough to show a header.
   */
  startedBy(row: Row, following: () => readonly Row[], followsRecords: boolean): Table | undefined {
    const names = new Set(row.cells.filter(Boolean).map(looseName));
    const known = [...names].filter((name) => this.names.has(name)).length;
    const missing = this.wanted.filter((name) => !names.has(looseName(name)));
    const hasAllWanted = this.wanted.length > 1 && missing.length === 0;
    const datesName = followsRecords && this.hasDates ? this.header?.cells[this.probe] : undefined;
    const namesDates =
      datesName && names.size > 1 && looseName(row.cells[this.probe] ?? '') === looseName(datesName);
    const isKnown = namesDates || (known * 2 > this.names.size && known * 2 > names.size);
    // A lone word may as well be a value.
    if (!(hasAllWanted || isKnown) || (known < 2 && !this.sample.kinds.some(isValue))) return undefined;
    if (row.cells.join() === this.header?.cells.join()) return this;
    if (missing.length === 0) return new Table(this.withOwnSpelling(row), following(), this.wanted);
    throw new DataError('CSV_COLUMN_MISSING', `The header in line ${row.line} lacks ${quoted(missing)}`);
  }

  /** The table with one more column, if `row` is the first to use one that the header leaves unnamed. */
  widenedFor({ cells }: Row, following: () => readonly Row[]): Table | undefined {
    const width = cells.findLastIndex(Boolean) + 1;
    const isWider = width > this.width && cells.length === this.header?.cells.length;
    return isWider ? new Table(this.header, following(), this.wanted, width) : undefined;
  }

  /** @param isLast The file ends with it. */
  faultOf(row: Row, isLast: boolean): RowFault | undefined {
    const { cells } = row;
    if (row.isBroken) return { code: 'CSV_UNPARSABLE_ROW', reason: BROKEN_ROW };
    if (this.isSummary(row) || (isLast && this.isTrailer(row))) return TOTALS_ROW;
    if (cells.length === this.width || this.isPadded(cells)) return undefined;
    const count = cells.length === 1 ? '1 cell' : `${cells.length} cells`;
    const width = this.header?.cells.length ?? this.width;
    return { code: 'CSV_RAGGED_ROW', reason: `has ${count}, but the table has ${width} columns` };
  }

  private isPadded(cells: readonly string[]): boolean {
    if (cells.length < this.width || cells.length > this.paddedWidth) return false;
    for (let i = this.width; i < cells.length; i++) if (cells[i] !== '') return false;
    return true;
  }

  /** A row with a label such as `Total` in place of a value, or one that has labels where records have dates. */
  private isSummary(row: Row): boolean {
    const { cells } = row;
    const { kinds } = this.sample;
    const isLabelled = isSummaryLabel(cells[0]!);
    if (!this.hasDates) {
      const lacksNumber = kinds.some((kind, position) => kind === 'number' && !cells[position]);
      return isLabelled && (isValue(kinds[0]) || lacksNumber);
    }
    const date = cells[this.probe] ?? '';
    if (/^\d/.test(date) && date.length >= SHORTEST_DATE) return false;
    if (isLabelled) return true;
    if (cells.length < this.width || formOf(date) === 'missing') return false;
    const hasNoValues = kinds.every(
      (kind, position) => kind !== 'number' || !/^[+−-]?[\d.,]+$/.test(cells[position]!),
    );
    return (this.probe === 0 && !/\d/.test(date)) || (hasNoValues && kinds.includes('number'));
  }

  /** Without dates, `Total;4` or `Row count;3` has the form of a record. Its place or its number tells it. */
  private isTrailer({ cells, line }: Row): boolean {
    const rowsAbove = line - (this.header?.line ?? 0) - 1;
    const isCount = TALLY.test(cells[0]!) && cells.includes(`${rowsAbove}`);
    return !this.hasDates && this.probe > 0 && (isCount || TOTAL.test(cells[0]!));
  }

  private withOwnSpelling(row: Row): Row {
    const spell = (cell: string) => this.header?.cells.find((own) => looseName(own) === looseName(cell));
    return this.wanted.length > 0 ? row : { ...row, cells: row.cells.map((cell) => spell(cell) ?? cell) };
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
