import { Cells, LONGEST_CELL, NULL_CELL } from './cells';
import { Char } from './code-units';
import type { Json } from './json';
import { JsonArray } from './json-array';
import { JsonObject, LARGEST_COPIED } from './json-object';
import type { Shape } from './shape';
import { CellType, Rows, Table } from './table';

const FIRST_ROWS = 128;
const wordOf = (text: string): number => Buffer.from(text).readInt32LE();
const [NULL, TRUE, FALS] = [wordOf('null'), wordOf('true'), wordOf('fals')];

/**
 * Reads JSON objects as the rows of a table, without making any. It takes those that have the keys of a sample,
 * and as values only null and what a cell can hold. All others are left to the parser.
 */
export class JsonRows<Other> {
  height = 0;
  private bounds: Int32Array;
  private longest = 0;
  /** Each is set by the first value in its column that is not null. */
  private readonly types: (CellType | undefined)[];
  /** Each key with its quotes and its colon. */
  private readonly names: { readonly view: DataView; readonly length: number }[];
  private readonly view: DataView;
  private readonly others: { readonly row: number; readonly value: Other }[] = [];

  private constructor(
    private readonly bytes: Buffer,
    private readonly shape: Shape,
  ) {
    this.view = viewOf(bytes);
    this.names = shape.labels
      .map((label) => Buffer.from(label.slice(1)))
      .map((name) => ({ view: viewOf(name), length: name.length }));
    this.types = shape.keys.map(() => undefined);
    this.bounds = new Int32Array(FIRST_ROWS * shape.keys.length * 2);
  }

  /**
   * Undefined unless `sample` is an object of single values.
   * @param bytes Valid UTF-8.
   */
  static like<Other>(sample: Json, bytes: Buffer): JsonRows<Other> | undefined {
    if (!(sample instanceof JsonObject) || sample.keys.length > LARGEST_COPIED) return undefined;
    const isFlat = !sample.values.some((value) => value instanceof JsonObject || value instanceof JsonArray);
    return isFlat && sample.keys.length > 0 ? new JsonRows(bytes, sample.shape) : undefined;
  }

  /** Gives the end of the object at `at` if it can be the next row, or else -1. */
  scan(at: number): number {
    const { bytes, names } = this;
    let place = this.height * names.length * 2;
    if (place === this.bounds.length) this.grow();
    for (let slot = 0; slot < names.length; slot++, place += 2) {
      if (bytes[at++] !== (slot === 0 ? Char.OpenBrace : Char.Comma)) return -1;
      if (bytes[at] === Char.Space) at++;
      const { view, length } = names[slot]!;
      if (!this.hasName(view, length, at)) return -1;
      at += length;
      at = this.cell(bytes[at] === Char.Space ? at + 1 : at, slot, place);
      if (at < 0) return -1;
    }
    return bytes[at] === Char.CloseBrace ? at + 1 : -1;
  }

  /** Keeps the row that was scanned last. */
  keep(): void {
    this.height++;
  }

  /** Puts something else between the rows. */
  addOther(value: Other): void {
    this.others.push({ row: this.height, value });
  }

  parts(): (Rows | Other)[] {
    const { shape, height } = this;
    const cells = new Cells(this.bytes, this.bounds, shape.keys.length, height, this.longest);
    const types = this.types.map((type) => type ?? CellType.Text);
    const table = new Table(cells, shape, undefined, types);
    const parts: (Rows | Other)[] = [];
    let from = 0;
    for (const { row, value } of this.others) {
      if (row > from) parts.push(new Rows(table, from, row));
      parts.push(value);
      from = row;
    }
    if (height > from) parts.push(new Rows(table, from, height));
    return parts;
  }

  private hasName(name: DataView, length: number, at: number): boolean {
    const { view } = this;
    const last = length - 4;
    if (last < 0 || at + length > this.bytes.length) return false;
    for (let i = 0; i < last; i += 4)
      if (view.getInt32(at + i, true) !== name.getInt32(i, true)) return false;
    return view.getInt32(at + last, true) === name.getInt32(last, true);
  }

  /** Notes the value at `from`, and gives its end or -1. */
  private cell(from: number, slot: number, place: number): number {
    const { bytes, bounds, types } = this;
    if (bytes[from] === Char.LowerN) {
      bounds[place] = bounds[place + 1] = NULL_CELL;
      return this.wordAt(from) === NULL ? from + 4 : -1;
    }
    const isText = bytes[from] === Char.Quote;
    const type = isText ? CellType.Text : CellType.Literal;
    const start = isText ? from + 1 : from;
    const end = isText ? endOfText(bytes, start) : this.endOfLiteral(start);
    if (end < 0 || end - start > LONGEST_CELL || (types[slot] ??= type) !== type) return -1;
    if (end - start > this.longest) this.longest = end - start;
    bounds[place] = start;
    bounds[place + 1] = end;
    return isText ? end + 1 : end;
  }

  /** A number with an exponent ends before that, and so does not fit its row. */
  private endOfLiteral(start: number): number {
    const { bytes } = this;
    if (bytes[start] === Char.LowerT) return this.wordAt(start) === TRUE ? start + 4 : -1;
    if (bytes[start] === Char.LowerF)
      return this.wordAt(start) === FALS && bytes[start + 4] === Char.LowerE ? start + 5 : -1;
    const first = bytes[start] === Char.Minus ? start + 1 : start;
    const point = bytes[first] === Char.Zero ? first + 1 : endOfDigits(bytes, first);
    return point >= 0 && bytes[point] === Char.Dot ? endOfDigits(bytes, point + 1) : point;
  }

  private wordAt(at: number): number {
    return at + 4 <= this.bytes.length ? this.view.getInt32(at, true) : 0;
  }

  private grow(): void {
    const { bounds } = this;
    this.bounds = new Int32Array(bounds.length * 2);
    this.bounds.set(bounds);
  }
}

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The place of the closing quote, or -1 for text with an escape. */
function endOfText(bytes: Buffer, at: number): number {
  for (const { length } = bytes; at < length; at++) {
    const byte = bytes[at]!;
    if (byte === Char.Quote) return at;
    if (byte < Char.Space || byte === Char.Backslash) break;
  }
  return -1;
}

function endOfDigits(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at]! >= Char.Zero && bytes[at]! <= Char.Nine) at++;
  return at > start ? at : -1;
}
