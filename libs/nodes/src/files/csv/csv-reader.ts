import { DataError, Rows, Table } from '@dataflow-host/pipeline';
import type { Entry, FileRecord, RecordReader } from '../text/file-record';
import { type IsNull, nullMatcher } from '../text/null-values';
import type { TextBlock } from '../text/text-blocks';
import type { CellGrid } from './cell-grid';
import { CellRewriting, type InvalidDate, type NotationSettings } from './cell-rewriting';
import { findLayout, type Layout, type LayoutSettings } from './layout';
import { type Row, RowSplitter } from './row-splitter';
import { type Section, TableReader } from './table-reader';

export type CsvSettings = LayoutSettings & NotationSettings & { readonly nullValues?: readonly string[] };

/** Reads a CSV file as records of text. Throws `DataError` if it cannot be read without a guess. */
export class CsvReader implements RecordReader {
  private readonly isNull?: IsNull;
  /** The blocks so far, while they are blank. */
  private readonly start: TextBlock[] = [];
  private found?: { layout: Layout; tables: TableReader; rewriting: CellRewriting };

  /** @param onLayout Is told what was found, before the first record. */
  constructor(
    private readonly settings: CsvSettings,
    private readonly onLayout?: (layout: Layout) => void,
  ) {
    this.isNull = nullMatcher(settings.nullValues);
  }

  get isHolding(): boolean {
    return this.found?.tables.isHolding ?? false;
  }

  async read(block: TextBlock, wholeFile: () => AsyncIterable<TextBlock>): Promise<Entry[]> {
    const isFirst = !this.found;
    this.start.push(block);
    const found = (this.found ??= this.begin());
    if (!found) return [];
    const { layout, tables, rewriting } = found;
    const sections = this.start.splice(0).flatMap((each) => this.sectionsOf(each, tables));
    if (isFirst) refuseIfNothingFits(sections);
    if (sections.some((section) => rewriting.needsSurveyFor(section))) {
      const again = new TableReader(layout, this.settings);
      for await (const each of wholeFile())
        for (const section of this.sectionsOf(each, again)) rewriting.observe(section);
    }
    return sections.flatMap((section) => this.entriesOf(section, rewriting.rewrite(section)));
  }

  private begin(): CsvReader['found'] {
    const { settings } = this;
    const layout = findLayout(this.start.reduce((all, { text }) => all + text, '').normalize(), settings);
    if (!layout) return undefined;
    this.onLayout?.(layout);
    const rewriting = new CellRewriting(layout.delimiter, settings, this.isNull);
    return { layout, tables: new TableReader(layout, settings), rewriting };
  }

  private sectionsOf(block: TextBlock, tables: TableReader): Section[] {
    const sections = tables.read(block);
    if (this.isNull) for (const { grid } of sections) markNulls(grid, this.isNull);
    return sections;
  }

  /** Runs of rows in the order of their lines, and between them the faults and the rows that no table holds. */
  private entriesOf(
    { table: { shape, columns }, grid, faults }: Section,
    invalid: Map<number, InvalidDate>,
  ): Entry[] {
    const { lines } = grid;
    const table = new Table(grid.cells(), shape);
    const keysSize = shape.labels.join('""').length;
    const sizeOf = (row: number): number => {
      const bounds = grid.bounds.subarray(row * grid.width * 2, (row + 1) * grid.width * 2);
      return bounds.reduce((size, bound, i) => size + (i % 2 ? bound : -bound), keysSize);
    };
    const entries: Entry[] = [];
    let from = 0;
    const addRowsUpTo = (to: number): void => {
      if (to > from)
        entries.push({ line: lines[from]!, rows: new Rows(table, from, to), lines, size: sizeOf(from) });
      from = to;
    };
    const single = (row: number): FileRecord => {
      const line = lines[row]!;
      const date = invalid.get(row);
      if (!date) return { line, value: table.recordAt(row), size: sizeOf(row) };
      const place = `Line ${line} has '${date.cell}' in column '${columns[date.slot]!.name}'`;
      const fault = { code: 'CSV_INVALID_DATE', message: `${place}, no date in that column's order` };
      return this.found!.tables.faulty(this.writtenRow(grid, row, date.slot), fault);
    };

    const singles = [...new Set([...grid.unusual, ...invalid.keys()])].sort((a, b) => b - a);
    const addUpToLine = (line: number): void => {
      for (let row; (row = singles.at(-1)) !== undefined && lines[row]! < line; from++) {
        addRowsUpTo(singles.pop()!);
        entries.push(single(row));
      }
      let to = line === Infinity ? lines.length : from;
      while (to < lines.length && lines[to]! < line) to++;
      addRowsUpTo(to);
    };
    for (const fault of faults) {
      addUpToLine(fault.line);
      entries.push(fault);
    }
    addUpToLine(Infinity);
    return entries;
  }

  /** @param slot That of a cell which is still where it was read. */
  private writtenRow({ source, bounds, width, lines, splitRows }: CellGrid, row: number, slot: number): Row {
    if (splitRows.has(row)) return splitRows.get(row)!;
    const isInLine = (at: number): boolean => at >= 0 && source[at] !== 10 && source[at] !== 13;
    let start = bounds[(row * width + slot) * 2]!;
    let end = start;
    while (isInLine(start - 1)) start--;
    while (isInLine(end)) end++;
    const [split] = new RowSplitter(this.found!.layout.delimiter).split(
      source.toString('utf8', start, end),
      true,
    );
    return { line: lines[row]!, cells: split!.cells };
  }
}

function markNulls(grid: CellGrid, isNull: IsNull): void {
  const cells = grid.cells();
  for (let place = 0; place < grid.lines.length * grid.width * 2; place += 2)
    if (isNull(cells.textAt(place)!)) grid.set(place, null);
}

/** If every row has the wrong width, the fault is in the options or the header, and not in the rows. */
function refuseIfNothingFits(sections: readonly Section[]): void {
  const faults = sections.flatMap((section) => section.faults.map(({ fault }) => fault!));
  const hasRecords = sections.some(({ grid }) => grid.lines.length > 0);
  if (hasRecords || faults.length < 2 || faults.some(({ code }) => code !== 'CSV_RAGGED_ROW')) return;
  const advice = "Check 'delimiter', 'columns' and 'skipRows'";
  throw new DataError(
    'CSV_RAGGED_ROW',
    `No row fits: ${faults[0]!.message.replace('Line', 'line')}. ${advice}`,
  );
}
