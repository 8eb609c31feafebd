import { splitAtNuls } from '../text/damage';
import { linesOf, type TextBlock } from '../text/text-blocks';
import type { Layout } from './layout';
import { isBlank, type Row, RowSplitter } from './row-splitter';
import { type RowFault, Table } from './table';

/** Rows that stand below the same header. */
export interface Section {
  readonly table: Table;
  readonly rows: Row[];
  readonly faults: Map<Row, RowFault>;
}

/** So many whole rows after an open quote show that it is a stray one. */
const ROWS_AFTER_STRAY_QUOTE = 3;
/** Composing is costly even where it changes nothing, and no character below U+0300 changes. */
const MAY_COMPOSE = /[\u0300-\uffff]/;

/** Follows the rows of a file below its head, and the headers that a logger repeats when it restarts. */
export class TableReader {
  private readonly splitter: RowSplitter;
  private table?: Table;
  private isBelowHeader = false;

  constructor(
    private readonly layout: Layout,
    private readonly wanted?: readonly string[],
  ) {
    this.splitter = new RowSplitter(layout.delimiter);
  }

  get isHolding(): boolean {
    return this.splitter.pending !== '';
  }

  read(block: TextBlock): Section[] {
    const rows = this.rowsOf(block);
    if (rows.length === 0) return [];
    let table = (this.table ??= new Table(this.layout.header, rows, this.wanted));
    let section: Section = { table, rows: [], faults: new Map() };
    const sections = [section];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]!;
      if (row.isBroken || !table.isPlainly(row)) {
        if (this.isPassedOver(row, table)) continue;
        const following = () => rows.slice(i + 1, i + 200);
        const started = table.startedBy(row, following);
        const next = started ?? table.widenedFor(row, () => [row, ...following()]) ?? table;
        if (next !== table) sections.push((section = { table: next, rows: [], faults: new Map() }));
        this.table = table = next;
        if ((this.isBelowHeader = started !== undefined)) continue;
        const fault = table.faultOf(row);
        if (fault) section.faults.set(row, fault);
      }
      this.isBelowHeader = false;
      section.rows.push(row);
    }
    return sections;
  }

  /** Titles and units come again with their header. */
  private isPassedOver(row: Row, table: Table): boolean {
    const text = row.cells.join();
    return (
      this.layout.passedOver.some(({ cells }) => cells.join() === text) ||
      (this.isBelowHeader && table.sample.isUnits(row))
    );
  }

  private rowsOf({ text, isAtEnd, isLast }: TextBlock): Row[] {
    // Composed, so that an id with an accent is the same id whichever system saved it.
    let rows = this.splitter.split(MAY_COMPOSE.test(text) ? text.normalize() : text, isLast);
    if (isAtEnd && this.holdsStrayQuote()) rows = rows.concat(this.splitter.split('', true));
    if (text.includes('\0')) rows = rows.flatMap((row) => this.apartFromNuls(row));
    const { lastHeadLine } = this.layout;
    const isAllRecords = rows.length > 0 && rows[0]!.line > lastHeadLine && !rows.some(isBlank);
    return isAllRecords ? rows : rows.filter((row) => row.line > lastHeadLine && !isBlank(row));
  }

  /** In a file that never ends, nothing else would tell that a quote is never closed. */
  private holdsStrayQuote(): boolean {
    const [, ...lines] = linesOf(this.splitter.pending);
    const { delimiter, header, firstRows } = this.layout;
    const width = (header ?? firstRows[0])?.cells.length;
    return lines.filter((line) => line.split(delimiter).length === width).length >= ROWS_AFTER_STRAY_QUOTE;
  }

  /** What a logger wrote before a power cut reads as NULs, and its next row follows them on the same line. */
  private apartFromNuls(row: Row): Row[] {
    const [nuls, first] = splitAtNuls(row.cells[0]!);
    if (nuls === '') return [row];
    const [cell] = new RowSplitter(this.layout.delimiter).split(first, true)[0]?.cells ?? [''];
    return [
      { line: row.line, cells: [nuls] },
      { ...row, cells: row.cells.with(0, cell!) },
    ];
  }
}
