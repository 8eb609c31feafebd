import { JsonObject, Shape } from '@dataflow-host/pipeline';
import { faultyRecord, type FileRecord, type OpenFile } from '../reading/file-record';
import { UNDECODABLE, wrongEncoding } from '../text/encoding';
import { type TextBlock, textBlocks } from '../text/text-blocks';
import { CellRewriting, type NotationSettings } from './cell-rewriting';
import { findLayout, type Layout, type LayoutSettings } from './layout';
import { isBlank, type Row, RowSplitter } from './row-splitter';
import { Table } from './table';

export type CsvSettings = LayoutSettings & NotationSettings;

/**
 * Reads a CSV file as objects of text, a block at a time. Throws `DataError` if it cannot be read without
 * a guess. `onLayout` is told what was found before the first record.
 */
export async function* csvRecords(
  open: OpenFile,
  settings: CsvSettings,
  onLayout?: (layout: Layout) => void,
): AsyncGenerator<FileRecord[]> {
  let reader: CsvReader | undefined;
  let start = '';
  for await (let block of textBlocks(open(), settings.encoding)) {
    if (!reader) {
      block = { ...block, text: (start += block.text) };
      const layout = findLayout(start.normalize(), settings);
      if (!layout) continue;
      onLayout?.(layout);
      reader = new CsvReader(open, layout, settings);
    }
    yield await reader.read(block);
  }
}

class CsvReader {
  private readonly table: Table;
  private readonly shape: Shape;
  private readonly keysSize: number;
  private readonly splitter: RowSplitter;
  private readonly rewriting: CellRewriting;
  private hasUndecodable = false;

  constructor(
    private readonly open: OpenFile,
    private readonly layout: Layout,
    private readonly settings: CsvSettings,
  ) {
    this.table = new Table(layout, settings.columns);
    this.shape = new Shape(this.table.columns.map(({ name }) => name));
    this.keysSize = this.shape.labels.join('""').length;
    this.splitter = new RowSplitter(layout.delimiter);
    this.rewriting = new CellRewriting(this.table.columns, layout.delimiter, settings, layout.firstRows);
  }

  async read(block: TextBlock): Promise<FileRecord[]> {
    this.hasUndecodable ||= block.text.includes(UNDECODABLE);
    const rows = this.rowsOf(block, this.splitter);
    if (this.rewriting.needsSurveyFor(rows)) await this.rewriting.survey(this.regularRows());
    return rows.map((row) => this.recordOf(row));
  }

  private rowsOf({ text, isLast }: TextBlock, splitter: RowSplitter): Row[] {
    // Composed, so that an id with an accent is the same id whichever system saved it.
    const rows = splitter.split(text.normalize(), isLast);
    return rows.filter((row) => row.line > this.layout.lastHeadLine && !isBlank(row));
  }

  private async *regularRows(): AsyncGenerator<Row[]> {
    const splitter = new RowSplitter(this.layout.delimiter);
    for await (const block of textBlocks(this.open(), this.settings.encoding)) {
      yield this.rowsOf(block, splitter).filter((row) => !this.table.faultOf(row));
    }
  }

  private recordOf(row: Row): FileRecord {
    const { line, cells } = row;
    const fault = this.table.faultOf(row);
    if (fault) return this.faulty(row, fault.code, fault.reason);
    const { columns } = this.table;
    const { rewrites } = this.rewriting;
    const values = new Array<string>(columns.length);
    let size = this.keysSize;
    for (let slot = 0; slot < columns.length; slot++) {
      const cell = cells[columns[slot]!.position]!;
      if (this.hasUndecodable && cell.includes(UNDECODABLE)) {
        return this.faulty(row, 'WRONG_ENCODING', wrongEncoding(this.settings.encoding));
      }
      const rewrite = rewrites?.[slot];
      const value = rewrite ? rewrite(cell) : cell;
      if (value === null) {
        const where = `in column '${columns[slot]!.name}'`;
        return this.faulty(row, 'CSV_INVALID_DATE', `has '${cell}' ${where}, no date in that column's order`);
      }
      values[slot] = value;
      size += value.length;
    }
    return { line, value: JsonObject.ofShape(this.shape, values), size };
  }

  private faulty({ line, cells, isBroken }: Row, code: string, fault: string): FileRecord {
    const { delimiter } = this.layout;
    const written = cells.map((cell) =>
      !isBroken && (cell.includes(delimiter) || /["\r\n]/.test(cell))
        ? `"${cell.replaceAll('"', '""')}"`
        : cell,
    );
    return faultyRecord(line, written.join(delimiter), code, `Line ${line} ${fault}`);
  }
}
