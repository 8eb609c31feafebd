import { DataError } from '../errors';

export const DEFAULT_MAX_DEPTH = 64;

/** The outline has one entry per container, in order of appearance, with these fields. */
export const enum Field {
  Start,
  End,
  /** The entry that follows this container and all within it. */
  Next,
  /** A hash of an object's keys, or `LOOSE`. */
  Signature,
  Count,
}

/** The signature of a container whose text holds blanks or, possibly, a repeated key. */
export const LOOSE = -1;

export const enum Char {
  Tab = 9,
  LineFeed = 10,
  Return = 13,
  Space = 32,
  Quote = 34,
  Plus = 43,
  Comma = 44,
  Minus = 45,
  Dot = 46,
  Zero = 48,
  Nine = 57,
  Colon = 58,
  UpperE = 69,
  OpenBracket = 91,
  Backslash = 92,
  CloseBracket = 93,
  LowerE = 101,
  LowerF = 102,
  LowerN = 110,
  LowerT = 116,
  OpenBrace = 123,
  CloseBrace = 125,
}

const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const PLAIN_CHARACTERS = /[ !#-[\]-\uffff]*/y;
/** Past this many characters, a regular expression skips through a string faster than a loop. */
const SHORT_STRING = 32;
const FEW_KEYS = 24;
const HASH_MASK = 0x3fffffff;

/**
 * Checks that a text is strict JSON and notes where its containers lie, building no values. That takes a
 * fraction of the time of parsing, and whatever a pipeline never looks at is never parsed at all.
 */
export class JsonScanner {
  private readonly outline: number[] = [];
  private readonly keyHashes: number[] = [];
  private openKeys = 0;
  /** Grows at each blank and each doubtful key; a container is compact if it stood still meanwhile. */
  private blemishes = 0;

  constructor(
    private readonly text: string,
    private readonly maxDepth: number,
  ) {}

  scan(): number[] {
    const end = this.blanks(this.value(0, 0));
    if (end < this.text.length) this.fail('the end of the text', end);
    return this.outline;
  }

  // Each method takes the position of what it scans and returns the position after it.

  private value(at: number, depth: number): number {
    const char = this.text.charCodeAt(at);
    if (char === Char.Quote) return this.string(at);
    if ((char >= Char.Zero && char <= Char.Nine) || char === Char.Minus) return this.number(at);
    if (char === Char.OpenBrace || char === Char.OpenBracket) return this.container(at, depth + 1);
    if (char === Char.LowerT) return this.word(at, 'true');
    if (char === Char.LowerF) return this.word(at, 'false');
    if (char === Char.LowerN) return this.word(at, 'null');
    const next = this.blanks(at);
    return next > at ? this.value(next, depth) : this.fail('a value', at);
  }

  private container(start: number, depth: number): number {
    if (depth > this.maxDepth) {
      throw new DataError(
        'TOO_DEEP',
        `JSON is nested deeper than the limit of ${this.maxDepth} levels ${this.place(start)}`,
      );
    }
    const { text, outline, blemishes, openKeys } = this;
    const entry = outline.length;
    outline.push(start, 0, 0, 0);
    const isObject = text.charCodeAt(start) === Char.OpenBrace;
    const close = isObject ? Char.CloseBrace : Char.CloseBracket;

    let at = this.blanks(start + 1);
    if (text.charCodeAt(at) !== close) {
      for (;;) {
        at = this.blanks(this.value(isObject ? this.key(at) : at, depth));
        const char = text.charCodeAt(at);
        if (char === close) break;
        if (char !== Char.Comma) this.fail(`',' or '${String.fromCharCode(close)}'`, at);
        at++;
      }
    }
    const signature = this.closeKeys(openKeys);
    outline[entry + Field.End] = at + 1;
    outline[entry + Field.Next] = outline.length;
    outline[entry + Field.Signature] = this.blemishes === blemishes ? signature : LOOSE;
    return at + 1;
  }

  private key(from: number): number {
    const { text } = this;
    const start = this.blanks(from);
    if (text.charCodeAt(start) !== Char.Quote) this.fail('a name in double quotes', start);
    let at = start + 1;
    let hash = 0;
    for (let char; (char = text.charCodeAt(at)) !== Char.Quote; at++) {
      if (char === Char.Backslash || !(char >= Char.Space)) {
        // An escaped key may equal one that is spelled otherwise.
        this.blemishes++;
        at = this.string(start) - 1;
        break;
      }
      hash = (Math.imul(hash, 16777619) + char) & HASH_MASK;
    }
    this.keyHashes[this.openKeys++] = hash;
    at = this.blanks(at + 1);
    return text.charCodeAt(at) === Char.Colon ? at + 1 : this.fail("':'", at);
  }

  /** Looks for a repeat among the keys of the object that just ended, and returns their joint hash. */
  private closeKeys(first: number): number {
    const { keyHashes, openKeys } = this;
    const isFew = openKeys - first <= FEW_KEYS;
    let signature = 0;
    for (let i = first; i < openKeys; i++) {
      const hash = keyHashes[i]!;
      signature = (Math.imul(signature, 31) + hash) & HASH_MASK;
      if (isFew) for (let j = first; j < i; j++) if (keyHashes[j] === hash) this.blemishes++;
    }
    if (!isFew && new Set(keyHashes.slice(first, openKeys)).size < openKeys - first) this.blemishes++;
    this.openKeys = first;
    return signature;
  }

  private string(start: number): number {
    const { text } = this;
    let skipFrom = start + SHORT_STRING;
    for (let at = start + 1; ;) {
      const char = text.charCodeAt(at);
      if (char === Char.Quote) return at + 1;
      if (char === Char.Backslash) {
        at = this.match(ESCAPE, at) || this.fail('a valid escape', at);
        skipFrom = at + SHORT_STRING;
      } else if (!(char >= Char.Space)) this.fail('the closing quote', at);
      else if (++at > skipFrom) at = this.match(PLAIN_CHARACTERS, at);
    }
  }

  private number(start: number): number {
    const { text } = this;
    let at = text.charCodeAt(start) === Char.Minus ? start + 1 : start;
    at = text.charCodeAt(at) === Char.Zero ? at + 1 : this.digits(at);
    if (text.charCodeAt(at) === Char.Dot) at = this.digits(at + 1);
    const char = text.charCodeAt(at);
    if (char !== Char.LowerE && char !== Char.UpperE) return at;
    const sign = text.charCodeAt(at + 1);
    return this.digits(sign === Char.Plus || sign === Char.Minus ? at + 2 : at + 1);
  }

  private digits(start: number): number {
    let at = start;
    for (let char; (char = this.text.charCodeAt(at)) >= Char.Zero && char <= Char.Nine;) at++;
    return at > start ? at : this.fail('a digit', at);
  }

  private word(at: number, word: string): number {
    for (let i = 1; i < word.length; i++) {
      if (this.text.charCodeAt(at + i) !== word.charCodeAt(i)) this.fail('a value', at);
    }
    return at + word.length;
  }

  private blanks(start: number): number {
    const end = skipBlanks(this.text, start);
    if (end > start) this.blemishes++;
    return end;
  }

  private match(pattern: RegExp, at: number): number {
    pattern.lastIndex = at;
    return pattern.test(this.text) ? pattern.lastIndex : 0;
  }

  private fail(expected: string, at: number): never {
    const found = at < this.text.length ? JSON.stringify(this.text[at]) : 'the end of the text';
    throw new DataError(
      'NOT_JSON',
      `Not valid JSON: expected ${expected} but found ${found} ${this.place(at)}`,
    );
  }

  private place(at: number): string {
    const lines = this.text.slice(0, at).split('\n');
    return `at line ${lines.length}, column ${lines.at(-1)!.length + 1}`;
  }
}

export function skipBlanks(text: string, start: number): number {
  let at = start;
  // The length check keeps V8 from giving up on its optimized code at the end of the text.
  for (; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char > Char.Space) break;
    if (char !== Char.Space && char !== Char.LineFeed && char !== Char.Return && char !== Char.Tab) break;
  }
  return at;
}
