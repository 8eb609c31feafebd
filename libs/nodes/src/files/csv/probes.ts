import { Byte, LOWER_CASE_BIT } from './byte';

/** Whether a cell, in its bytes, shows beyond doubt that its row is a record. */
export type Probe = (bytes: Buffer, start: number, end: number) => boolean;

/** For a column of numbers or dates. */
export function startsWithDigit(shortest: number): Probe {
  return (bytes, start, end) => {
    const digit = bytes[bytes[start] === Byte.Minus ? start + 1 : start]!;
    return end - start >= shortest && digit >= Byte.Zero && digit <= Byte.Nine;
  };
}

/** For a table of text alone, where only a name of a column can show that the header has come again. */
export function isNoneOf(names: readonly string[]): Probe {
  const hashes = new Set(names.map((name) => Buffer.from(name)).map((name) => hashOf(name, 0, name.length)));
  return (bytes, start, end) => end > start && !hashes.has(hashOf(bytes, start, end));
}

/** Of the letters and digits of ASCII, in either case. All spellings of a name have those in common. */
function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at]!;
    const lower = byte | LOWER_CASE_BIT;
    if ((byte >= Byte.Zero && byte <= Byte.Nine) || (lower >= Byte.LowerA && lower <= Byte.LowerZ))
      hash = (Math.imul(hash, 31) + lower) & 0x3fffffff;
  }
  return hash;
}
