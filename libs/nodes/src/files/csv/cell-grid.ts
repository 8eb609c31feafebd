import { Cells, codeAt, LONGEST_CELL, NULL_CELL } from '@dataflow-host/pipeline';
import { Byte } from './byte';
import type { Row } from './row-splitter';
import type { Column } from './table';

const NEEDS_ESCAPE = /[^ !#-[\]-\uffff]/;
const FIRST_ROWS = 64;

/**
 * The cells of the records below one header, for one block of a file. Most stay in the bytes that they were read
 * from, so that no string and no object is made for them.
 */
export class CellGrid {
  readonly width: number;
  /** The line of each row. */
  readonly lines: number[] = [];
  /** By index: the rows that were not scanned from `source`. */
  readonly splitRows = new Map<number, Row>();
  /** The rows with a cell that is too long for `Cells`. */
  readonly unusual = new Set<number>();
  // As in `Cells`.
  readonly needEscapes: Uint8Array;
  bounds: Int32Array;
  longest = 0;
  /** `source` until a cell is changed or added. */
  private bytes: Buffer;
  private used: number;
  /** Of the grid as it is now. */
  private unchanged?: Cells;

  /** @param source Whole lines in UTF-8. */
  constructor(
    readonly source: Buffer,
    private readonly columns: readonly Column[],
  ) {
    this.width = columns.length;
    this.needEscapes = new Uint8Array(this.width);
    this.bytes = source;
    this.used = source.length;
    this.bounds = new Int32Array(this.width * 2 * FIRST_ROWS);
  }

  /** Makes room in `bounds` for so many further rows, if there is none for the next. */
  reserve(rows = this.lines.length): Int32Array {
    const { bounds, lines, width } = this;
    if ((lines.length + 1) * width * 2 <= bounds.length) return bounds;
    this.bounds = new Int32Array((lines.length + Math.max(rows, FIRST_ROWS)) * width * 2);
    this.bounds.set(bounds);
    return this.bounds;
  }

  add(row: Row): void {
    this.reserve();
    const index = this.lines.push(row.line) - 1;
    this.splitRows.set(index, row);
    this.columns.forEach(({ position }, slot) =>
      this.set((index * this.width + slot) * 2, row.cells[position]!),
    );
  }

  /** @param place As in `Cells`. */
  set(place: number, text: string | null): void {
    const { bounds } = this;
    this.unchanged = undefined;
    if (text === null) return void bounds.fill(NULL_CELL, place, place + 2);
    const bytes = this.own(text.length * 3);
    const isCopied = copyPlain(text, bytes, this.used);
    const length = isCopied ? text.length : bytes.write(text, this.used);
    if (!isCopied && NEEDS_ESCAPE.test(text)) this.needEscapes[(place / 2) % this.width] = 1;
    bounds[place] = this.used;
    bounds[place + 1] = this.used += length;
    if (length > LONGEST_CELL) this.unusual.add(Math.floor(place / 2 / this.width));
    else this.longest = Math.max(this.longest, length);
  }

  /** Makes one quote of each pair between `start` and `end`, and gives the new end. */
  unquote(start: number, end: number): number {
    const bytes = this.own();
    let to = start;
    for (let from = start; from < end; from++) if ((bytes[to++] = bytes[from]!) === Byte.Quote) from++;
    return to;
  }

  /** The bytes, to be changed in place, with so much room after them. */
  own(room = 0): Buffer {
    const { bytes, used } = this;
    this.unchanged = undefined;
    if (bytes !== this.source && used + room <= bytes.length) return bytes;
    this.bytes = Buffer.allocUnsafe((bytes === this.source ? used + 4096 : used * 2) + room);
    bytes.copy(this.bytes, 0, 0, used);
    return this.bytes;
  }

  /** The cells as they are now. It shares `bounds`, so a cell that is changed later cannot be read from it. */
  cells(): Cells {
    const { bounds, width, lines, longest } = this;
    if (this.unchanged?.height === lines.length) return this.unchanged;
    const bytes = this.bytes.subarray(0, this.used);
    return (this.unchanged = new Cells(bytes, bounds, width, lines.length, longest, this.needEscapes));
  }
}

/** Quicker than `Buffer.write` for a short text. False unless all of it is ASCII that JSON does not escape. */
function copyPlain(text: string, bytes: Buffer, start: number): boolean {
  const { length } = text;
  for (let i = 0; i < length; i++) {
    const char = codeAt(text, i);
    if (char < Byte.Space || char > Byte.LowerZ || char === Byte.Quote || char === Byte.Backslash)
      return false;
    bytes[start + i] = char;
  }
  return true;
}
