import { DataError, type Json, JsonObject } from '@dataflow-host/pipeline';
import { Damage, showingNuls } from '../text/damage';
import { faultyRecord, type FileRecord, type RecordReader } from '../text/file-record';
import { type IsNull, nullMatcher } from '../text/null-values';
import type { TextBlock } from '../text/text-blocks';
import { CellRewriting, type NotationSettings, type Rewrite } from './cell-rewriting';
import { findLayout, type Layout, type LayoutSettings } from './layout';
import type { Row } from './row-splitter';
import type { Table } from './table';
import { type Section, TableReader } from './table-reader';

export type CsvSettings = LayoutSettings & NotationSettings & { readonly nullValues?: readonly string[] };

/** Reads a CSV file as objects of text. Throws `DataError` if it cannot be read without a guess. */
export class CsvReader implements RecordReader {
  private readonly damage: Damage;
  private readonly isNull?: IsNull;
  /** The text so far, while it is blank. */
  private start = '';
  private found?: { layout: Layout; tables: TableReader; rewriting: CellRewriting };

  /** @param onLayout Is told what was found, before the first record. */
  constructor(
    private readonly settings: CsvSettings,
    private readonly onLayout?: (layout: Layout) => void,
  ) {
    this.damage = new Damage(settings.encoding);
    this.isNull = nullMatcher(settings.nullValues);
  }

  get isHolding(): boolean {
    return this.found?.tables.isHolding ?? false;
  }

  async read(block: TextBlock, wholeFile: () => AsyncIterable<TextBlock>): Promise<FileRecord[]> {
    this.damage.observe(block);
    const isFirst = !this.found;
    if (isFirst) block = { ...block, text: (this.start += block.text) };
    const found = (this.found ??= this.begin());
    if (!found) return [];
    const { layout, tables, rewriting } = found;
    const sections = tables.read(block);
    if (isFirst) refuseIfNothingFits(sections);
    if (sections.some((section) => rewriting.needsSurveyFor(section)))
      await rewriting.survey(sectionsOf(wholeFile(), new TableReader(layout, this.settings.columns)));
    const records: FileRecord[] = [];
    for (const section of sections) this.addRecords(section, rewriting.rewritesFor(section), records);
    return records;
  }

  private begin(): CsvReader['found'] {
    const { settings } = this;
    const layout = findLayout(this.start.normalize(), settings);
    if (!layout) return undefined;
    this.start = '';
    this.onLayout?.(layout);
    const rewriting = new CellRewriting(layout.delimiter, settings, this.isNull);
    return { layout, tables: new TableReader(layout, settings.columns), rewriting };
  }

  private addRecords(
    { table, rows, faults }: Section,
    rewrites: (Rewrite | undefined)[] | undefined,
    records: FileRecord[],
  ): void {
    const keysSize = table.shape.labels.join('""').length;
    for (const row of rows) {
      const fault = faults.size > 0 ? faults.get(row) : undefined;
      const damage = this.damage.isPossible ? this.damageIn(row, fault ? undefined : table) : undefined;
      if (damage) records.push(damage);
      else if (fault) records.push(this.faulty(row, fault.code, `Line ${row.line} ${fault.reason}`));
      else records.push(this.recordOf(row, table, rewrites, keysSize));
    }
  }

  private recordOf(
    row: Row,
    { columns, shape, isInOrder }: Table,
    rewrites: (Rewrite | undefined)[] | undefined,
    size: number,
  ): FileRecord {
    const { line, cells } = row;
    if (isInOrder && cells.length === columns.length && !rewrites && !this.isNull) {
      for (let slot = 0; slot < cells.length; slot++) size += cells[slot]!.length;
      return { line, value: JsonObject.ofShape(shape, cells), size };
    }
    const values = new Array<Json>(columns.length);
    for (let slot = 0; slot < columns.length; slot++) {
      const cell = cells[columns[slot]!.position]!;
      const rewrite = rewrites?.[slot];
      size += cell.length;
      if (this.isNull?.(cell)) values[slot] = null;
      else if ((values[slot] = rewrite ? rewrite(cell) : cell) === null) {
        const place = `Line ${line} has '${cell}' in column '${columns[slot]!.name}'`;
        return this.faulty(row, 'CSV_INVALID_DATE', `${place}, no date in that column's order`);
      }
    }
    return { line, value: JsonObject.ofShape(shape, values), size };
  }

  /** Bytes of another encoding matter only in the columns that are read. */
  private damageIn(row: Row, table?: Table): FileRecord | undefined {
    const { cells, line } = row;
    const matter = !table || cells.some((cell) => cell.includes('\0'));
    const text = (matter ? cells : table.columns.map(({ position }) => cells[position])).join();
    const fault = this.damage.faultOf(text, line);
    return fault && this.faulty(row, fault.code, fault.message);
  }

  private faulty({ line, cells, isBroken }: Row, code: string, message: string): FileRecord {
    const { delimiter } = this.found!.layout;
    const written = cells.map((cell) =>
      !isBroken && (cell.includes(delimiter) || /["\r\n]/.test(cell))
        ? `"${cell.replaceAll('"', '""')}"`
        : cell,
    );
    return faultyRecord(line, showingNuls(written.join(delimiter)), code, message);
  }
}

async function* sectionsOf(blocks: AsyncIterable<TextBlock>, tables: TableReader): AsyncGenerator<Section[]> {
  for await (const block of blocks) yield tables.read(block);
}

/** If every row has the wrong width, the fault is in the options or the header, and not in the rows. */
function refuseIfNothingFits([section, ...others]: Section[]): void {
  const ragged = [...(section?.faults ?? [])].filter(([, { code }]) => code === 'CSV_RAGGED_ROW');
  if (others.length > 0 || ragged.length < 2 || ragged.length < section!.rows.length) return;
  const [{ line }, { reason }] = ragged[0]!;
  throw new DataError(
    'CSV_RAGGED_ROW',
    `No row fits: line ${line} ${reason}. Check 'delimiter', 'columns' and 'skipRows'`,
  );
}
