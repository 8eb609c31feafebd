import { DataError, types } from '@dataflow-host/pipeline';
import { UNDECODABLE, wrongEncoding } from '../text/encoding';
import { afterLines } from '../text/text-blocks';
import { formOf } from './cell-forms';
import { isComment, looseName, TableSample, usualWidth, withoutHash } from './header';
import { isBlank, type Row, RowSplitter } from './row-splitter';

/** In the order that settles a tie: a comma is the likeliest to stand within a cell. */
const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_LINES = 200;
const EXCEL_HINT = /^"?sep=(.)"?[\r\n]/i;

export const delimiterCharacter = types.scalarType({ kind: 'text' }, (written) => {
  const [first] = /^(?:\\t|tab)$/i.test(written) ? '\t' : written;
  if (!first || '"\r\n'.includes(first))
    throw new Error('expected a character other than a quote or line end');
  return first;
});

export interface LayoutSettings {
  readonly encoding: string;
  readonly delimiter?: string;
  /** Names that the header must have. */
  readonly columns?: readonly string[];
  /** If true and there are no `columns`, the first row is the header whatever it holds. */
  readonly hasHeaderRow?: boolean;
  /** Blank rows do not count. */
  readonly skipRows: number;
}

export interface Layout {
  readonly delimiter: string;
  readonly header?: Row;
  /** The first records, which begin below the header and any rows of units. */
  readonly firstRows: readonly Row[];
  /** The rows above them that are neither blank nor the header. */
  readonly passedOver: readonly Row[];
  /** Records begin after this line. */
  readonly lastHeadLine: number;
}

interface Reading {
  readonly delimiter: string;
  readonly skipped: Row[];
  readonly rows: Row[];
  readonly regularity: number;
}

/** Works out from the start of a file how its table is laid out. Undefined if the file is blank. */
export function findLayout(start: string, settings: LayoutSettings): Layout | undefined {
  const sample = start.slice(0, start.length - afterLines(start, SAMPLE_LINES + settings.skipRows).length);
  const hinted = EXCEL_HINT.exec(sample)?.[1];
  const known = settings.delimiter ?? hinted;
  const readings = (known ? [known] : DELIMITERS).map((delimiter): Reading => {
    const rows = new RowSplitter(delimiter).split(sample, true).filter((row) => !isBlank(row));
    const skipped = rows.splice(0, Math.max(settings.skipRows, hinted ? 1 : 0));
    return { delimiter, skipped, rows, regularity: regularityOf(rows) };
  });
  // Nothing but blanks and delimiters.
  if (readings.some(({ rows }) => rows.length === 0)) return undefined;
  const [likeliest] = readings.sort((a, b) => b.regularity - a.regularity) as [Reading];
  const firstRow = likeliest.rows[0]!;
  if (settings.hasHeaderRow === false) return layoutOf(likeliest);
  // Such a file is binary, or UTF-16 read as something else.
  if (firstRow.cells.some((cell) => cell.includes('\0'))) throw undecodable(firstRow, settings);

  const [reading, header] = settings.columns?.length
    ? headerWithColumns(readings, settings.columns, settings)
    : headerByLook(readings, settings);
  return layoutOf(reading, header);
}

/** How many rows agree on a width of more than one cell, if most do. */
function regularityOf(rows: readonly Row[]): number {
  const table = rows.filter((row) => !isComment(row));
  const divided = table.filter(({ cells }) => cells.length > 1);
  const width = usualWidth(divided);
  return divided.filter(({ cells }) => cells.length === width).length + divided.length / (table.length + 1);
}

function headerWithColumns(
  readings: Reading[],
  columns: readonly string[],
  settings: LayoutSettings,
): [Reading, Row] {
  let closest = { row: readings[0]!.rows[0]!, missing: columns };
  for (const reading of readings) {
    for (const row of reading.rows.map(withoutHash)) {
      const names = new Set(row.cells.map(looseName));
      const missing = columns.filter((name) => !names.has(looseName(name)));
      if (missing.length === 0 && row.cells.length > 1) return [reading, row];
      // The only column: no delimiter that the rows happen to hold divides them.
      if (missing.length === 0) return [readings.at(-1)!, row];
      if (missing.length < closest.missing.length) closest = { row, missing };
    }
  }
  const { row, missing } = closest;
  if (row.cells.some((cell) => cell.includes(UNDECODABLE))) throw undecodable(row, settings);
  throw new DataError(
    'CSV_COLUMN_MISSING',
    `The header lacks the column${missing.length > 1 ? 's' : ''} ${quoted(missing)}. ` +
      `Line ${row.line} has ${quoted(row.cells)}${row.cells.length === 1 ? "; is 'delimiter' right?" : ''}`,
  );
}

function headerByLook(readings: Reading[], settings: LayoutSettings): [Reading, Row] {
  const reading = readings.find(isOneColumnOfNumbers) ?? readings[0]!;
  const first = reading.rows[0]!;
  const header = settings.hasHeaderRow ? first : new TableSample(reading.rows).guessHeader();
  if ((header ?? first).cells.some((cell) => cell.includes(UNDECODABLE)))
    throw undecodable(header ?? first, settings);
  if (header && !header.isBroken) return [reading, withoutHash(header)];
  throw new DataError(
    'CSV_AMBIGUOUS',
    `No row is clearly the header; line ${first.line} has ${quoted(first.cells)}. Name the expected 'columns', ` +
      "or set 'hasHeaderRow', with 'skipRows' for any rows above the header",
  );
}

/** Under a single name, `1,5` is one number and not two. */
function isOneColumnOfNumbers({ rows }: Reading): boolean {
  return (
    rows.every(({ cells }, i) =>
      i === 0
        ? cells.length === 1 && !/[,;\t|]/.test(cells[0]!)
        : /comma|whole|thousands/.test(formOf(cells[0]!)),
    ) && rows.every(({ cells }) => cells.length === 1)
  );
}

function layoutOf({ delimiter, skipped, rows }: Reading, header?: Row): Layout {
  const headerAt = rows.findIndex(({ line }) => line === header?.line);
  let start = headerAt + 1;
  const table = new TableSample(rows.slice(start));
  while (header && start < rows.length && table.isUnits(rows[start]!)) start++;
  const head = [...skipped, ...rows.slice(0, start)];
  return {
    delimiter,
    header,
    firstRows: rows.slice(start),
    passedOver: head.filter((row) => row.line !== header?.line),
    lastHeadLine: head.at(-1)?.line ?? 0,
  };
}

function undecodable({ line }: Row, { encoding }: LayoutSettings): DataError {
  return new DataError('WRONG_ENCODING', `Line ${line} ${wrongEncoding(encoding)}`);
}

export function quoted(names: readonly string[]): string {
  const list = names.map((name) => `'${name}'`).join(', ');
  return list.length > 300 ? `${list.slice(0, 300)}…` : list;
}
