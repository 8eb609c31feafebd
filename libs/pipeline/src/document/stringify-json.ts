import { Char, CodeUnits } from './code-units';
import type { Json } from './json';
import { JsonArray } from './json-array';
import { JsonNumber } from './json-number';
import { JsonObject } from './json-object';
import { ensureRoomToExpand } from './text-length';

/** Longer text is joined to the output, and shorter text is copied character by character. */
const LONGEST_COPIED = 256;
const CHUNK_LENGTH = 16_384;
/** Output of this length has the rest measured before it goes on. */
const LONGEST_UNMEASURED = 2 ** 22;
/** The pieces, and their copy in one string. */
const BYTES_PER_CHARACTER = 2;
const FIRST_SURROGATE = 0xd800;
const NEEDS_ESCAPE = /[^ !#-[\]-\ud7ff\ue000-\uffff]/;

const chunk = new CodeUnits(CHUNK_LENGTH + LONGEST_COPIED + 2);
const { units } = chunk;

/** Compact JSON. What was only carried is copied from the text that it came in. */
export function stringifyJson(value: Json): string {
  const writer = new JsonWriter(value);
  writer.value(value);
  return writer.flush();
}

/** Gathers small pieces in a chunk: to join each of them would make more garbage than the output is long. */
class JsonWriter {
  private output = '';
  private length = 0;

  constructor(private unmeasured: Json) {}

  value(value: Json): void {
    if (typeof value === 'string') this.string(value);
    else if (value instanceof JsonNumber) this.text(value.text);
    else if (value instanceof JsonObject || value instanceof JsonArray) {
      const { compactText } = value;
      if (compactText !== undefined) this.text(compactText);
      else if (value instanceof JsonObject) this.object(value);
      else this.array(value.items);
    } else if (value === null) this.text('null');
    else this.text(value ? 'true' : 'false');
  }

  /** Returns all the output so far. */
  flush(): string {
    if (this.length > 0) this.output += chunk.text(this.length);
    this.length = 0;
    if (this.output.length > LONGEST_UNMEASURED && this.unmeasured) {
      ensureRoomToExpand(this.unmeasured, BYTES_PER_CHARACTER);
      this.unmeasured = null;
    }
    return this.output;
  }

  private object({ shape, values }: JsonObject): void {
    const { labels } = shape;
    for (let slot = 0; slot < values.length; slot++) {
      this.text(labels[slot]!);
      this.value(values[slot]!);
    }
    this.text(values.length === 0 ? '{}' : '}');
  }

  private array(items: readonly Json[]): void {
    for (let i = 0; i < items.length; i++) {
      this.text(i === 0 ? '[' : ',');
      this.value(items[i]!);
    }
    this.text(items.length === 0 ? '[]' : ']');
  }

  private string(text: string): void {
    if (text.length > LONGEST_COPIED) {
      ensureRoomToExpand(text, BYTES_PER_CHARACTER);
      return this.text(NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`);
    }
    let at = this.length;
    units[at++] = Char.Quote;
    for (let i = 0; i < text.length; i++) {
      const char = text.charCodeAt(i);
      if (char < Char.Space || char === Char.Quote || char === Char.Backslash || char >= FIRST_SURROGATE) {
        return this.text(JSON.stringify(text));
      }
      units[at++] = char;
    }
    units[at++] = Char.Quote;
    this.advanceTo(at);
  }

  private text(text: string): void {
    if (text.length > LONGEST_COPIED) {
      this.output = this.flush() + text;
      return;
    }
    let at = this.length;
    for (let i = 0; i < text.length; i++) units[at++] = text.charCodeAt(i);
    this.advanceTo(at);
  }

  private advanceTo(length: number): void {
    this.length = length;
    if (length > CHUNK_LENGTH) this.flush();
  }
}
