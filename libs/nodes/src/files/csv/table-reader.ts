import { isUtf8 } from 'node:buffer';
import { Damage, showingNuls, splitAtNuls } from '../text/damage';
import { type Fault, faultyRecord, type FileRecord } from '../text/file-record';
import { linesOf, type TextBlock } from '../text/text-blocks';
import { CellGrid } from './cell-grid';
import type { Layout, LayoutSettings } from './layout';
import { RowScanner } from './row-scanner';
import { isBlank, type Row, RowSplitter } from './row-splitter';
import { Table } from './table';

/** The rows of a block that stand below the same header. */
export interface Section {
  readonly table: Table;
  readonly grid: CellGrid;
  readonly faults: FileRecord[];
}

/** So many whole rows after an open quote show that it is a stray one. */
const ROWS_AFTER_STRAY_QUOTE = 3;
const SAMPLE_BYTES = 32 * 1024;
/** In UTF-8 read as Latin-1: the characters that may compose, or be blank. Latin, Cyrillic and Chinese do not. */
const MAY_COMPOSE = /\xc2\xa0|[\xcc-\xcf\xd2-\xe3\xea-\xff]/;
const UNDECODABLE_OR_BLANK = /\uFFFD|[^\S\t-\r ]/;
const [LINE_FEED, RETURN] = [10, 13];

/** Follows the rows of a file below its head, and the headers that a logger repeats when it restarts. */
export class TableReader {
  private readonly splitter: RowSplitter;
  private readonly damage: Damage;
  private table?: Table;
  private scanner?: RowScanner;
  /** No record has come since the last header. */
  private isBelowHeader: boolean;
  /** The row that the file ends with so far. */
  private lastRow?: Row;
  /** Of the block in hand. */
  private sections: Section[] = [];
  private source: Buffer = Buffer.alloc(0);

  constructor(
    private readonly layout: Layout,
    private readonly settings: LayoutSettings,
  ) {
    this.splitter = new RowSplitter(layout.delimiter);
    this.damage = new Damage(settings.encoding);
    this.isBelowHeader = layout.header !== undefined;
  }

  get isHolding(): boolean {
    return this.splitter.pending !== '';
  }

  read(block: TextBlock): Section[] {
    this.damage.observe(block);
    const source = this.scanner && !this.isHolding ? scannable(block) : undefined;
    this.source = source ?? Buffer.alloc(0);
    // Composed, so that an id with an accent is the same id whichever system saved it.
    const rest = source ? source.toString('utf8', this.scan(source, block.isAtEnd)) : block.text.normalize();
    const rows = this.splitter.split(rest, block.isLast);
    this.lastRow = block.isAtEnd ? rows.findLast((row) => !isBlank(row)) : undefined;
    this.take(rows);
    if (block.isAtEnd && this.holdsStrayQuote()) this.take(this.splitter.split('', true));
    return this.sections.splice(0);
  }

  faulty({ line, cells, isBroken }: Row, { code, message }: Fault): FileRecord {
    const { delimiter } = this.layout;
    const written = cells.map((cell) =>
      !isBroken && (cell.includes(delimiter) || /["\r\n]/.test(cell))
        ? `"${cell.replaceAll('"', '""')}"`
        : cell,
    );
    return faultyRecord(line, showingNuls(written.join(delimiter)), code, message);
  }

  /** Scans plain rows and splits the others, until a quote stays open. Gives the end of what it took. */
  private scan(source: Buffer, isAtEnd: boolean): number {
    const { splitter } = this;
    // The last row of a file may be a trailer.
    const end = isAtEnd ? source.findLastIndex((byte) => !isLineEnd(byte)) + 1 : source.length;
    const limit = source.subarray(0, end).findLastIndex(isLineEnd) + 1;
    let at = 0;
    while (at < limit && this.scanner && !this.isHolding) {
      this.scanner.line = splitter.line;
      const start = this.scanner.scan(this.section().grid, at, limit);
      splitter.line = this.scanner.line;
      if (start > at) this.isBelowHeader = false;
      for (at = start; at < limit && !isLineEnd(source[at++]!););
      if (source[at - 1] === RETURN && source[at] === LINE_FEED) at++;
      const following = () =>
        new RowSplitter(this.layout.delimiter).split(source.toString('utf8', at, at + SAMPLE_BYTES), false);
      this.take(splitter.split(source.toString('utf8', start, at), false), following);
    }
    return at;
  }

  /** @param following The rows after these. */
  private take(all: Row[], following: () => Row[] = () => []): void {
    const { header, lastHeadLine } = this.layout;
    const isRecord = (row: Row): boolean => row.line > lastHeadLine && !isBlank(row);
    const rows = all.flatMap((row) => this.apartFromNuls(row)).filter(isRecord);
    if (rows.length > 0 && !this.table) this.begin(new Table(header, rows, this.settings.columns));
    rows.forEach((row, i) => {
      const isPlain = !row.isBroken && this.table!.isPlainly(row);
      const below = () => [...rows.slice(i + 1, i + 200), ...following().filter((next) => !isBlank(next))];
      if (!isPlain && this.takesAsHead(row, below)) return;
      const { table, grid, faults } = this.section();
      const misfit = isPlain ? undefined : table.faultOf(row, row === this.lastRow);
      if (!misfit) this.isBelowHeader = false;
      // Bytes of another encoding matter only in the columns that are read.
      const isWhole = misfit !== undefined || row.cells.some((cell) => cell.includes('\0'));
      const cells = isWhole ? row.cells : table.columns.map(({ position }) => row.cells[position]);
      const fault =
        this.damage.faultOf(cells.join(), row.line) ??
        (misfit && { code: misfit.code, message: `Line ${row.line} ${misfit.reason}` });
      if (fault) faults.push(this.faulty(row, fault));
      else grid.add(row);
    });
  }

  /** Whether the row is the header once more, or a title or units that come with it. */
  private takesAsHead(row: Row, below: () => Row[]): boolean {
    const table = this.table!;
    const text = row.cells.join();
    if (this.layout.passedOver.some(({ cells }) => cells.join() === text)) return true;
    if (this.isBelowHeader && table.sample.isUnits(row)) return true;
    const started = table.startedBy(row, below, !this.isBelowHeader);
    const next = started ?? table.widenedFor(row, () => [row, ...below()]);
    if (next && next !== table) this.begin(next);
    this.isBelowHeader ||= started !== undefined;
    return started !== undefined;
  }

  private begin(table: Table): void {
    const { delimiter } = this.layout;
    const { plainRow } = (this.table = table);
    this.scanner =
      plainRow && /^[\t!-[\]-~]$/.test(delimiter) ? new RowScanner(delimiter, plainRow) : undefined;
  }

  private section(): Section {
    const table = this.table!;
    if (this.sections.at(-1)?.table !== table)
      this.sections.push({ table, grid: new CellGrid(this.source, table.columns), faults: [] });
    return this.sections.at(-1)!;
  }

  /** In a file that never ends, nothing else would tell that a quote is never closed. */
  private holdsStrayQuote(): boolean {
    const [, ...lines] = linesOf(this.splitter.pending);
    const { delimiter, header, firstRows } = this.layout;
    const width = (header ?? firstRows[0])?.cells.length;
    return lines.filter((line) => line.split(delimiter).length === width).length >= ROWS_AFTER_STRAY_QUOTE;
  }

  /** What a logger wrote before a power cut reads as NULs, and its next row follows them on the same line. */
  private apartFromNuls(row: Row): Row | Row[] {
    if (row.cells[0]![0] !== '\0') return row;
    const [nuls, first] = splitAtNuls(row.cells[0]!);
    const [cell] = new RowSplitter(this.layout.delimiter).split(first, true)[0]?.cells ?? [''];
    return [
      { line: row.line, cells: [nuls] },
      { ...row, cells: row.cells.with(0, cell!) },
    ];
  }
}

const isLineEnd = (byte: number): boolean => byte === LINE_FEED || byte === RETURN;

/** The block in UTF-8, unless it has characters that only the splitter deals with. */
function scannable(block: TextBlock): Buffer | undefined {
  const { utf8, isAscii } = block;
  if (isAscii || (utf8 && isUtf8(utf8) && !MAY_COMPOSE.test(utf8.toString('latin1')))) return utf8;
  return UNDECODABLE_OR_BLANK.test(block.text) ? undefined : Buffer.from(block.text.normalize());
}
