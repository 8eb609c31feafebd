import type { Json } from './json';
import { JsonArray } from './json-array';
import { JsonNumber } from './json-number';
import { JsonObject, type TextOrigin } from './json-object';
import { Char, DEFAULT_MAX_DEPTH, Field, JsonScanner, LOOSE, skipBlanks } from './json-scanner';
import { Shape } from './shape';

const SHAPE_CACHE_SIZE = 509;
const LARGEST_CACHED_SHAPE = 256;
/** Recent shapes by signature: documents repeat the same few. */
const recentShapes = new Array<Shape | undefined>(SHAPE_CACHE_SIZE).fill(undefined);

/** Checks all of `text` now; containers are read when first used. Throws `DataError`. */
export function parseJson(text: string, maxDepth = DEFAULT_MAX_DEPTH): Json {
  return new ScannedText(text, new JsonScanner(text, maxDepth).scan()).readValue();
}

/** The document that a run starts with: no text, blank text and `null` all give `{}`. */
export function parseDocument(text: string | null, maxDepth?: number): Json {
  if (text === null || skipBlanks(text, 0) === text.length) return JsonObject.empty;
  return parseJson(text, maxDepth) ?? JsonObject.empty;
}

/** Reads one level of a container at a time, from text that is known to be valid. */
class ScannedText implements TextOrigin {
  private at = 0;
  private nextEntry = 0;

  constructor(
    private readonly text: string,
    private readonly outline: readonly number[],
  ) {}

  compactText(entry: number): string | undefined {
    const { outline } = this;
    if (outline[entry + Field.Signature] === LOOSE) return undefined;
    return this.text.slice(outline[entry + Field.Start], outline[entry + Field.End]);
  }

  readItems(entry: number): Json[] {
    const items: Json[] = [];
    for (let more = this.enter(entry); more; more = this.passSeparator()) items.push(this.readValue());
    return items;
  }

  readMembers(entry: number): JsonObject {
    const signature = this.outline[entry + Field.Signature]!;
    const cacheSlot = signature === LOOSE ? 0 : signature % SHAPE_CACHE_SIZE;
    const expected = recentShapes[cacheSlot] ?? Shape.empty;
    const values: Json[] = [];
    let keys: string[] | undefined;

    for (let more = this.enter(entry); more; more = this.passSeparator()) {
      if (keys || !this.passKey(expected.labels[values.length])) {
        (keys ??= expected.keys.slice(0, values.length)).push(this.readKey());
      }
      this.passSeparator();
      values.push(this.readValue());
    }
    if (!keys && values.length === expected.keys.length) return JsonObject.ofShape(expected, values);

    const object = JsonObject.fromEntries(
      values.map((value, slot) => [(keys ?? expected.keys)[slot]!, value]),
    );
    if (values.length <= LARGEST_CACHED_SHAPE) recentShapes[cacheSlot] = object.shape;
    return object;
  }

  readValue(): Json {
    const { text } = this;
    const start = (this.at = skipBlanks(text, this.at));
    switch (text.charCodeAt(start)) {
      case Char.Quote:
        return this.passString()
          ? (JSON.parse(text.slice(start, this.at)) as string)
          : text.slice(start + 1, this.at - 1);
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

  /** Moves to the container's first member, if it has one. */
  private enter(entry: number): boolean {
    this.at = skipBlanks(this.text, this.outline[entry + Field.Start]! + 1);
    this.nextEntry = entry + Field.Count;
    return this.at < this.outline[entry + Field.End]! - 1;
  }

  /** Moves past a colon, a comma or the container's end, and tells whether it was a comma. */
  private passSeparator(): boolean {
    const separator = skipBlanks(this.text, this.at);
    this.at = separator + 1;
    return this.text.charCodeAt(separator) === Char.Comma;
  }

  /** Moves past the key if it is the one in `label`. */
  private passKey(label: string | undefined): boolean {
    const { text } = this;
    const start = (this.at = skipBlanks(text, this.at));
    if (label === undefined) return false;
    const length = label.length - 2;
    for (let i = 1; i < length; i++) if (text.charCodeAt(start + i) !== label.charCodeAt(i + 1)) return false;
    this.at += length;
    return true;
  }

  /** A slice would keep the whole text alive in the shape cache; `JSON.parse` makes a string of its own. */
  private readKey(): string {
    const start = (this.at = skipBlanks(this.text, this.at));
    this.passString();
    return JSON.parse(this.text.slice(start, this.at)) as string;
  }

  /** Tells whether the string has escapes. */
  private passString(): boolean {
    const { text } = this;
    let hasEscapes = false;
    let at = this.at + 1;
    for (let char; (char = text.charCodeAt(at++)) !== Char.Quote;) {
      if (char === Char.Backslash) {
        hasEscapes = true;
        at++;
      }
    }
    this.at = at;
    return hasEscapes;
  }

  private passNumber(): void {
    const { text } = this;
    let at = this.at + 1;
    for (; at < text.length; at++) {
      const char = text.charCodeAt(at);
      if (char === Char.Comma || char === Char.CloseBrace || char === Char.CloseBracket || char <= Char.Space)
        break;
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
