import { isAscii } from 'node:buffer';
import { Char } from './code-units';
import { MOST_EXACT_DIGITS } from './json-number';

/** Where a cell starts that is null. */
export const NULL_CELL = -1;
/** A longer cell has no place in a table, so that a writer needs to make room only once for each. */
export const LONGEST_CELL = 1024;
/** Cells are copied four bytes at a time, which may go past the last one. */
const SPARE_BYTES = 3;
const CELLS_BEFORE_TEXT = 200;

/** Rows of text that is still in the bytes that it was read from. */
export class Cells {
  readonly view: DataView;
  /** All of `bytes`, to cut the cells from that are ASCII. */
  private text?: string;
  private isAscii?: boolean;
  private cellsDecoded = 0;
  private readonly decimals: (Float64Array | undefined)[] = [];

  /**
   * @param bytes UTF-8.
   * @param bounds The start and the end of each cell, row after row.
   * @param longest No cell has more bytes.
   * @param needEscapes By position: whether a cell there may have a character that JSON escapes.
   */
  constructor(
    readonly bytes: Buffer,
    readonly bounds: Int32Array,
    readonly width: number,
    readonly height: number,
    readonly longest: number,
    readonly needEscapes: Uint8Array = new Uint8Array(width),
  ) {
    const length = bytes.length + SPARE_BYTES;
    const hasRoom = bytes.byteOffset + length <= bytes.buffer.byteLength;
    const { buffer, byteOffset } = hasRoom ? bytes : Buffer.concat([bytes], length);
    this.view = new DataView(buffer, byteOffset, length);
  }

  /** The index in `bounds` of a cell's start. */
  placeOf(row: number, position: number): number {
    return (row * this.width + position) * 2;
  }

  textAt(place: number): string | null {
    const { bytes, bounds } = this;
    const start = bounds[place]!;
    const end = bounds[place + 1]!;
    if (start === NULL_CELL) return null;
    // Most tables are asked for the cells of a bad row or two, and no more.
    if (!this.text && ++this.cellsDecoded < CELLS_BEFORE_TEXT) return bytes.toString('utf8', start, end);
    const text = (this.text ??= bytes.toString('latin1'));
    this.isAscii ??= isAscii(bytes);
    if (!this.isAscii)
      for (let at = start; at < end; at++)
        if (bytes[at]! > Char.LastAscii) return bytes.toString('utf8', start, end);
    return text.slice(start, end);
  }

  /**
   * By row, the value of each cell such as `-12.50`, whose digits are those of its double but for zeros at the end.
   * NaN for all other cells, whether they are numbers or not. Readers and nodes share one pass over the column.
   */
  decimalsOf(position: number): Float64Array {
    return (this.decimals[position] ??= this.readDecimals(position));
  }

  private readDecimals(position: number): Float64Array {
    const { bytes, bounds, width } = this;
    const decimals = new Float64Array(this.height);
    for (let row = 0, place = position * 2; row < decimals.length; row++, place += width * 2)
      decimals[row] = decimalIn(bytes, bounds[place]!, bounds[place + 1]!);
    return decimals;
  }
}

function decimalIn(bytes: Buffer, start: number, end: number): number {
  if (end === start || end - start > MOST_EXACT_DIGITS) return NaN;
  const isNegative = bytes[start] === Char.Minus;
  if (isNegative) start++;
  let digits = 0;
  let point = end;
  for (let at = start; at < end; at++) {
    const digit = bytes[at]! - Char.Zero;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (digit === Char.Dot - Char.Zero && point === end && at < end - 1) point = at;
    else return NaN;
  }
  if (point === start || (bytes[start] === Char.Zero && point > start + 1)) return NaN;
  const size = point === end ? digits : digits / POWERS_OF_TEN[end - point - 1]!;
  // A smaller double is written with an exponent.
  if (size < 1e-4 && size > 0) return NaN;
  return isNegative ? -size : size;
}

const POWERS_OF_TEN = Float64Array.from({ length: MOST_EXACT_DIGITS }, (_, power) => Number(`1e${power}`));
