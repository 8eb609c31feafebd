import { DataError } from '../errors';
import { ensureRoom } from '../heap';
import { Char, CodeUnits } from './code-units';

export const DEFAULT_MAX_DEPTH = 64;

/** The outline has one entry per container, in order of appearance, with these fields. */
export const enum Field {
  Start,
  End,
  /** The entry that follows this container and all within it. */
  Next,
  /** A hash of an object's keys, or `MAY_REPEAT_KEYS`. */
  Signature,
  Members,
  Count,
}

/** The signature of a container that may hold a repeated key, at any depth. */
export const MAY_REPEAT_KEYS = -1;

const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const PLAIN_CHARACTERS = /[ !#-[\]-\uffff]*/y;
/** Past this many characters, a regular expression skips through a string faster than a loop. */
const SHORT_STRING = 32;
const ENTRIES_PER_HEAP_CHECK = Field.Count * 2 ** 15;
/** An array that grows is copied into one that is half as long again. */
const BYTES_PER_GROWING_SLOT = 12;
const FEW_KEYS = 24;
const HASH_MASK = 0x3fffffff;

/** Serves all texts that fit; a scan never waits, so two never share it. */
const sharedCopy = new CodeUnits(2 ** 18);

/**
 * Checks that a text is strict JSON, drops its blanks and notes where its containers lie, building no values.
 * That takes a fraction of the time of parsing, and whatever a pipeline never looks at is never parsed at all.
 */
export class JsonScanner {
  private readonly copy: CodeUnits;
  private readonly chars: Uint16Array;
  private readonly outline: number[] = [];
  private readonly keyHashes: number[] = [];
  private nextHeapCheck = ENTRIES_PER_HEAP_CHECK;
  private openKeys = 0;
  /** Grows at each key that may be a repeat; a container has none if it stood still meanwhile. */
  private doubtfulKeys = 0;
  private droppedBlanks = 0;
  /** What lies before this position has moved up over the blanks. */
  private compactedTo = 0;

  constructor(
    private readonly text: string,
    private readonly maxDepth: number,
  ) {
    this.copy = text.length < sharedCopy.units.length ? sharedCopy : new CodeUnits(text.length + 1);
    this.copy.load(text);
    this.chars = this.copy.units;
  }

  /** The positions in the outline are those in the compact text. */
  scan(): { compactText: string; outline: number[] } {
    const { text, outline } = this;
    const end = this.value(0, 0);
    const rest = this.endOfBlanks(end);
    if (rest < text.length) this.fail('the end of the text', rest);
    if (this.droppedBlanks === 0) return { compactText: text.slice(0, end), outline };
    this.compactUpTo(end);
    return { compactText: this.copy.text(end - this.droppedBlanks), outline };
  }

  // Each method takes the position of what it scans and returns the position after it.

  private value(at: number, depth: number): number {
    const char = this.chars[at]!;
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
    const { chars, outline, doubtfulKeys, openKeys } = this;
    const entry = outline.length;
    if (entry === this.nextHeapCheck) this.checkHeap();
    outline.push(start - this.droppedBlanks, 0, 0, 0, 0);
    const isObject = chars[start] === Char.OpenBrace;
    const close = isObject ? Char.CloseBrace : Char.CloseBracket;

    let members = 0;
    let at = this.blanks(start + 1);
    if (chars[at] !== close) {
      for (members = 1; ; members++) {
        at = this.blanks(this.value(isObject ? this.key(at) : at, depth));
        const char = chars[at]!;
        if (char === close) break;
        if (char !== Char.Comma) this.fail(`',' or '${String.fromCharCode(close)}'`, at);
        at++;
      }
    }
    const signature = this.closeKeys(openKeys);
    outline[entry + Field.End] = at + 1 - this.droppedBlanks;
    outline[entry + Field.Members] = members;
    outline[entry + Field.Next] = outline.length;
    outline[entry + Field.Signature] = this.doubtfulKeys === doubtfulKeys ? signature : MAY_REPEAT_KEYS;
    return at + 1;
  }

  private checkHeap(): void {
    ensureRoom(this.outline.length * BYTES_PER_GROWING_SLOT);
    this.nextHeapCheck += ENTRIES_PER_HEAP_CHECK;
  }

  private key(from: number): number {
    const { chars } = this;
    const start = this.blanks(from);
    if (chars[start] !== Char.Quote) this.fail('a name in double quotes', start);
    let at = start + 1;
    let hash = 0;
    for (let char; (char = chars[at]!) !== Char.Quote; at++) {
      if (char === Char.Backslash || char < Char.Space) {
        // An escaped key may equal one that is spelled otherwise.
        this.doubtfulKeys++;
        at = this.string(start) - 1;
        break;
      }
      hash = (Math.imul(hash, 16777619) + char) & HASH_MASK;
    }
    this.keyHashes[this.openKeys++] = hash;
    at = this.blanks(at + 1);
    return chars[at] === Char.Colon ? at + 1 : this.fail("':'", at);
  }

  /** Looks for a repeat among the keys of the object that just ended, and returns their joint hash. */
  private closeKeys(first: number): number {
    const { keyHashes, openKeys } = this;
    const isFew = openKeys - first <= FEW_KEYS;
    let signature = 0;
    for (let i = first; i < openKeys; i++) {
      const hash = keyHashes[i]!;
      signature = (Math.imul(signature, 31) + hash) & HASH_MASK;
      if (isFew) for (let j = first; j < i; j++) if (keyHashes[j] === hash) this.doubtfulKeys++;
    }
    if (!isFew && new Set(keyHashes.slice(first, openKeys)).size < openKeys - first) this.doubtfulKeys++;
    this.openKeys = first;
    return signature;
  }

  private string(start: number): number {
    const { chars } = this;
    let skipFrom = start + SHORT_STRING;
    for (let at = start + 1; ;) {
      const char = chars[at]!;
      if (char === Char.Quote) return at + 1;
      if (char === Char.Backslash) {
        at = this.match(ESCAPE, at) || this.fail('a valid escape', at);
        skipFrom = at + SHORT_STRING;
      } else if (char < Char.Space) this.fail('the closing quote', at);
      else if (++at > skipFrom) at = this.match(PLAIN_CHARACTERS, at);
    }
  }

  private number(start: number): number {
    const { chars } = this;
    let at = chars[start] === Char.Minus ? start + 1 : start;
    at = chars[at] === Char.Zero ? at + 1 : this.digits(at);
    if (chars[at] === Char.Dot) at = this.digits(at + 1);
    const char = chars[at]!;
    if (char !== Char.LowerE && char !== Char.UpperE) return at;
    const sign = chars[at + 1]!;
    return this.digits(sign === Char.Plus || sign === Char.Minus ? at + 2 : at + 1);
  }

  private digits(start: number): number {
    let at = start;
    for (let char; (char = this.chars[at]!) >= Char.Zero && char <= Char.Nine;) at++;
    return at > start ? at : this.fail('a digit', at);
  }

  private word(at: number, word: string): number {
    for (let i = 1; i < word.length; i++) {
      if (this.chars[at + i] !== word.charCodeAt(i)) this.fail('a value', at);
    }
    return at + word.length;
  }

  private blanks(start: number): number {
    return this.chars[start]! > Char.Space ? start : this.dropBlanks(start);
  }

  private dropBlanks(start: number): number {
    const end = this.endOfBlanks(start);
    this.compactUpTo(start);
    this.droppedBlanks += end - start;
    return (this.compactedTo = end);
  }

  private endOfBlanks(start: number): number {
    const { chars } = this;
    for (let at = start; ; at++) {
      const char = chars[at];
      if (char !== Char.Space && char !== Char.LineFeed && char !== Char.Return && char !== Char.Tab)
        return at;
    }
  }

  private compactUpTo(end: number): void {
    const { chars, droppedBlanks } = this;
    for (let at = this.compactedTo; at < end; at++) chars[at - droppedBlanks] = chars[at]!;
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
