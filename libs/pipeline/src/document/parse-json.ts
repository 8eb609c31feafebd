import { ensureRoom, LARGE_BYTES } from '../heap';
import { Char, codeAt } from './code-units';
import type { Json } from './json';
import { JsonArray } from './json-array';
import { JsonNumber } from './json-number';
import { JsonObject, type TextOrigin } from './json-object';
import { DEFAULT_MAX_DEPTH, Field, JsonScanner, MAY_REPEAT_KEYS } from './json-scanner';
import { interned, LARGEST_CACHED_SHAPE, Shape } from './shape';

const SHAPE_CACHE_SIZE = 509;
const LONGEST_CACHED_KEY = 128;
const BYTES_PER_VALUE = 64;
/** Recent shapes by signature: documents repeat the same few. */
const recentShapes = new Array<Shape>(SHAPE_CACHE_SIZE).fill(Shape.empty);

/** Checks all of `text` now; containers are read when first used. Throws `DataError`. */
export function parseJson(text: string, maxDepth = DEFAULT_MAX_DEPTH): Json {
  const { compactText, outline } = new JsonScanner(text, maxDepth).scan();
  return new ScannedText(compactText, outline, maxDepth).readValue();
}

/** Reads one level of a container at a time, from text that is known to be valid and to have no blanks. */
class ScannedText implements TextOrigin {
  private at = 0;
  private nextEntry = 0;
  /** About what has been read since the heap was last checked. */
  private newBytes = 0;

  constructor(
    private readonly text: string,
    private readonly outline: readonly number[],
    private readonly maxDepth: number,
  ) {}

  compactText(entry: number): string | undefined {
    const { outline } = this;
    if (outline[entry + Field.Signature] === MAY_REPEAT_KEYS) return undefined;
    return this.text.slice(outline[entry + Field.Start], outline[entry + Field.End]);
  }

  mostLevels(entry: number): number {
    return Math.min((this.outline[entry + Field.Next]! - entry) / Field.Count, this.maxDepth);
  }

  lengthOf(entry: number): number {
    return this.outline[entry + Field.Members]!;
  }

  readItems(entry: number): Json[] {
    const items = this.enter(entry);
    for (let i = 0; i < items.length; i++) {
      this.at++;
      items[i] = this.readValue();
    }
    return items;
  }

  readMembers(entry: number): JsonObject {
    const cacheSlot = Math.abs(this.outline[entry + Field.Signature]!) % SHAPE_CACHE_SIZE;
    const expected = recentShapes[cacheSlot]!;
    const { labels } = expected;
    const values = this.enter(entry);
    let keys: string[] | undefined = values.length === labels.length ? undefined : [];

    for (let slot = 0; slot < values.length; slot++) {
      if (keys || !this.passLabel(labels[slot]!))
        (keys ??= expected.keys.slice(0, slot)).push(this.readKey());
      values[slot] = this.readValue();
    }
    return keys ? withNewShape(keys, values, cacheSlot) : JsonObject.ofShape(expected, values);
  }

  readValue(): Json {
    const { text, at: start } = this;
    switch (codeAt(text, start)) {
      case Char.Quote:
        return this.readString();
      case Char.OpenBrace:
        return JsonObject.inText(this, this.passContainer());
      case Char.OpenBracket:
        return JsonArray.inText(this, this.passContainer());
      case Char.LowerT:
        this.at += 4;
        return true;
      case Char.LowerF:
        this.at += 5;
        return false;
      case Char.LowerN:
        this.at += 4;
        return null;
      default:
        this.passNumber();
        return new JsonNumber(text.slice(start, this.at));
    }
  }

  /** Moves to the container's opening bracket, and gives an array with room for its members. */
  private enter(entry: number): Json[] {
    this.at = this.outline[entry + Field.Start]!;
    this.nextEntry = entry + Field.Count;
    const members = this.outline[entry + Field.Members]!;
    if ((this.newBytes += (members + 1) * BYTES_PER_VALUE) > LARGE_BYTES) {
      const { newBytes } = this;
      this.newBytes = 0;
      ensureRoom(newBytes);
    }
    return new Array<Json>(members);
  }

  /** Moves past the separator, the key and the colon if they are those in `label`. */
  private passLabel(label: string): boolean {
    const { text, at } = this;
    const { length } = label;
    for (let i = 2; i < length - 1; i++) if (codeAt(text, at + i) !== codeAt(label, i)) return false;
    this.at += length;
    return true;
  }

  private readKey(): string {
    this.at++;
    const key = this.readString();
    this.at++;
    return key;
  }

  private readString(): string {
    const { text, at: start } = this;
    let hasEscapes = false;
    let at = start + 1;
    for (let char; (char = codeAt(text, at++)) !== Char.Quote;) {
      if (char === Char.Backslash) {
        hasEscapes = true;
        at++;
      }
    }
    this.at = at;
    return hasEscapes ? (JSON.parse(text.slice(start, at)) as string) : text.slice(start + 1, at - 1);
  }

  private passNumber(): void {
    const { text } = this;
    let at = this.at + 1;
    for (const { length } = text; at < length; at++) {
      const char = codeAt(text, at);
      if (char === Char.Comma || char === Char.CloseBrace || char === Char.CloseBracket) break;
    }
    this.at = at;
  }

  private passContainer(): number {
    const entry = this.nextEntry;
    this.at = this.outline[entry + Field.End]!;
    this.nextEntry = this.outline[entry + Field.Next]!;
    return entry;
  }
}

function withNewShape(keys: string[], values: Json[], cacheSlot: number): JsonObject {
  const isCached =
    keys.length <= LARGEST_CACHED_SHAPE && keys.every((key) => key.length <= LONGEST_CACHED_KEY);
  // A key that is a slice of the text would keep all of it alive in the cache.
  const object = JsonObject.fromEntries(
    keys.map((key, slot) => [isCached ? interned(key) : key, values[slot]!]),
  );
  if (isCached) recentShapes[cacheSlot] = object.shape;
  return object;
}
