/** An enum, which the bundler inlines. */
export enum Byte {
  LineFeed = 10,
  Return = 13,
  Space = 32,
  Quote = 34,
  Comma = 44,
  Minus = 45,
  Point = 46,
  Zero = 48,
  Two = 50,
  Four = 52,
  Nine = 57,
  UpperM = 77,
  UpperT = 84,
  Backslash = 92,
  LowerA = 97,
  LowerI = 105,
  LowerN = 110,
  LowerZ = 122,
  /** The first byte of the first accented letter in UTF-8. */
  FirstAccented = 0xc3,
  /** The first byte of typeset marks, such as the minus. */
  Punctuation = 0xe2,
}

export const LOWER_CASE_BIT = 32;
