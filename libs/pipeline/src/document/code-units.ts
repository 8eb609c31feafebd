/** An enum, which the bundler inlines. */
export enum Char {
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
  LastAscii = 127,
}

/**
 * For loops over users' text. V8 has more kinds of strings than it remembers at one place in the code, and would
 * look up `text.charCodeAt` anew for each character.
 */
export function codeAt(text: string, at: number): number {
  return String.prototype.charCodeAt.call(text, at);
}

/** Text as numbers, which V8 reads and writes much faster than the characters of a string. */
export class CodeUnits {
  readonly units: Uint16Array;
  private readonly bytes: Buffer;

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(capacity * 2);
    this.units = new Uint16Array(this.bytes.buffer, 0, capacity);
  }

  /** Copies `text` to the start and puts a zero after it, so that a scan needs no check for the end. */
  load(text: string): void {
    this.bytes.write(text, 'utf16le');
    this.units[text.length] = 0;
  }

  text(length: number): string {
    return this.bytes.toString('utf16le', 0, length * 2);
  }
}
