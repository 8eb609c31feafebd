import { NULL_CELL } from './cells';
import { Char, codeAt } from './code-units';
import type { Json } from './json';
import { IntegerArray, JsonArray } from './json-array';
import { JsonNumber } from './json-number';
import { JsonObject } from './json-object';
import type { Shape } from './shape';
import { CellType, NO_CELL, Rows, type Table } from './table';
import { type Part, partsOf } from './table-array';
import { ensureRoomToExpand } from './text-length';

/** Longer text is handed on as it is, and shorter text is copied into the chunk. */
const LONGEST_COPIED = 1024;
/** Longer text is copied by one call to Node.js, and shorter text character by character. */
const LONGEST_LOOPED = 64;
const CHUNK_BYTES = 256 * 1024;
/** Output of this length has the rest measured before it goes on. */
const LONGEST_UNMEASURED = 2 ** 22;
/** The pieces, and their copy in one string. */
const BYTES_PER_CHARACTER = 2;
const NULL_WORD = Buffer.from('null').readInt32LE();
const NEEDS_ESCAPE = /[^ !#-[\]-\ud7ff\ue000-\uffff]/;

/** Serves all writers, since none waits. What is written past `CHUNK_BYTES` is at most one copied text. */
const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES + LONGEST_COPIED * 4);
const view = new DataView(chunk.buffer);

/**
 * Writes compact JSON as UTF-8, and copies what was only carried from the text that it came in. It gathers small
 * pieces in a chunk: to join each of them would make more garbage than the output is long.
 */
export abstract class JsonWriter {
  private at = 0;
  private flushed = 0;

  /** @param unmeasured All that will be written. */
  constructor(private unmeasured: Json) {}

  value(value: Json): void {
    if (typeof value === 'string') this.string(value);
    else if (value instanceof JsonNumber) this.text(value.text);
    else if (value instanceof JsonObject || value instanceof JsonArray) {
      const { compactText } = value;
      if (compactText !== undefined) this.text(compactText);
      else if (value instanceof JsonObject) this.object(value.shape, value.values);
      else if (value instanceof IntegerArray) this.text(JSON.stringify(value.integers));
      else this.array(partsOf(value));
    } else if (value === null) this.text('null');
    else this.text(value ? 'true' : 'false');
  }

  /** Writes one record, or several with `separator` between them. */
  part(part: Part, separator: Char): void {
    if (!(part instanceof Rows)) return this.value(part);
    const words = part.table.shape.labelWords(part.length);
    for (let row = part.from; row < part.to; row++) {
      if (row > part.from) this.char(separator);
      if (words?.length) this.row(part.table, row, words);
      else this.value(part.table.recordAt(row));
    }
  }

  char(char: Char): void {
    chunk[this.at] = char;
    this.advanceTo(this.at + 1);
  }

  /** Takes the first `length` of `bytes`, which are overwritten afterwards. */
  protected abstract takeBytes(bytes: Buffer, length: number): void;
  protected abstract takeText(text: string): void;

  protected flush(longText = ''): void {
    if (this.at > 0) this.takeBytes(chunk, this.at);
    if (longText) this.takeText(longText);
    this.flushed += this.at + longText.length;
    this.at = 0;
    if (this.flushed > LONGEST_UNMEASURED && this.unmeasured) {
      ensureRoomToExpand(this.unmeasured, BYTES_PER_CHARACTER);
      this.unmeasured = null;
    }
  }

  private object(shape: Shape, values: readonly Json[]): void {
    if (values.length === 0) return this.text('{}');
    const words = shape.labelWords(1);
    for (let slot = 0, word = 0; slot < values.length; slot++) {
      if (words) word = this.label(words, word);
      else this.text(shape.labels[slot]!);
      const value = values[slot]!;
      // The usual members, without the recursive call that V8 cannot inline.
      if (typeof value === 'string') this.string(value);
      else if (value instanceof JsonNumber) this.text(value.text);
      else this.value(value);
    }
    this.char(Char.CloseBrace);
  }

  /** Copies the label that begins at `word`, and gives the place of the next. */
  private label(words: Int32Array, word: number): number {
    const end = this.at + words[word++]!;
    for (let { at } = this; at < end; at += 4) view.setInt32(at, words[word++]!, true);
    this.advanceTo(end);
    return word;
  }

  /** Copies each cell from the bytes that it was read from, four at a time. */
  private row(table: Table, row: number, words: Int32Array): void {
    const { cells, positions, types } = table;
    const { bounds, view: source, needEscapes } = cells;
    const first = cells.placeOf(row, 0);
    for (let slot = 0, word = 0; slot < positions.length; slot++) {
      const written = table.writtenAt(row, slot);
      if (written === undefined && positions[slot] === NO_CELL) {
        word += 1 + ((words[word]! + 3) >> 2);
        continue;
      }
      word = this.label(words, word);
      if (written !== undefined || needEscapes[positions[slot]!]) {
        this.value(written ?? table.valueAt(row, slot)!);
        continue;
      }
      const place = first + positions[slot]! * 2;
      const start = bounds[place]!;
      const length = bounds[place + 1]! - start;
      const type = types[slot];
      let { at } = this;
      if (start === NULL_CELL) {
        view.setInt32(at, NULL_WORD, true);
        this.at = at + 4;
        continue;
      }
      if (type === CellType.Text) chunk[at++] = Char.Quote;
      for (let i = 0; i < length; i += 4) view.setInt32(at + i, source.getInt32(start + i, true), true);
      if (type === CellType.Double) at = endOfDouble(at, at + length);
      else at += length;
      if (type === CellType.Text) chunk[at++] = Char.Quote;
      this.at = at;
    }
    this.char(Char.CloseBrace);
  }

  private array(parts: readonly Part[]): void {
    if (parts.length === 0) return this.text('[]');
    for (let i = 0; i < parts.length; i++) {
      this.char(i === 0 ? Char.OpenBracket : Char.Comma);
      this.part(parts[i]!, Char.Comma);
    }
    this.char(Char.CloseBracket);
  }

  private string(text: string): void {
    const { length } = text;
    if (length > LONGEST_LOOPED) return this.anyString(text);
    let { at } = this;
    chunk[at++] = Char.Quote;
    for (let i = 0; i < length; i++) {
      const char = codeAt(text, i);
      if (char < Char.Space) return this.anyString(text);
      if (char === Char.Quote || char === Char.Backslash) chunk[at++] = Char.Backslash;
      if (char <= Char.LastAscii) chunk[at++] = char;
      else if (char >= 0x800) return this.anyString(text);
      else {
        // Accented letters are too common for the slow way.
        chunk[at++] = 0xc0 | (char >> 6);
        chunk[at++] = 0x80 | (char & 0x3f);
      }
    }
    chunk[at++] = Char.Quote;
    this.advanceTo(at);
  }

  private anyString(text: string): void {
    if (text.length > LONGEST_COPIED) ensureRoomToExpand(text, BYTES_PER_CHARACTER);
    if (NEEDS_ESCAPE.test(text)) return this.anyText(JSON.stringify(text));
    this.char(Char.Quote);
    this.anyText(text);
    this.char(Char.Quote);
  }

  private text(text: string): void {
    const { length } = text;
    if (length > LONGEST_LOOPED) return this.anyText(text);
    let { at } = this;
    for (let i = 0; i < length; i++) {
      const char = codeAt(text, i);
      if (char > Char.LastAscii) return this.anyText(text);
      chunk[at++] = char;
    }
    this.advanceTo(at);
  }

  private anyText(text: string): void {
    if (text.length > LONGEST_COPIED) this.flush(text);
    else this.advanceTo(this.at + chunk.write(text, this.at));
  }

  private advanceTo(at: number): void {
    this.at = at;
    if (at > CHUNK_BYTES) this.flush();
  }
}

/** Gives the decimal in the chunk the form of `JsonNumber.double`: one digit after the point, and no further zero. */
function endOfDouble(start: number, end: number): number {
  let point = end - 1;
  while (point > start && chunk[point] !== Char.Dot) point--;
  if (point === start) {
    chunk[end] = Char.Dot;
    chunk[end + 1] = Char.Zero;
    return end + 2;
  }
  while (end > point + 2 && chunk[end - 1] === Char.Zero) end--;
  return end;
}
