import { Byte, LOWER_CASE_BIT } from './byte';
import { looseName } from './header';

/** Whether a cell, in its bytes, shows beyond doubt that its row is a record. */
export type Probe = (bytes: Buffer, start: number, end: number) => boolean;

/** For a column of numbers or dates. */
export function startsWithDigit(shortest: number): Probe {
  return (bytes, start, end) => {
    const digit = bytes[bytes[start] === Byte.Minus ? start + 1 : start]!;
    return end - start >= shortest && digit >= Byte.Zero && digit <= Byte.Nine;
  };
}

/**
 * For a table of text alone, where only a name of a column can show that the header has come again.
 * @param names As `looseName` gives them.
 */
export function isNoneOf(names: ReadonlySet<string>): Probe {
  const hashes = new Set(
    [...names].map((name) => Buffer.from(name)).map((name) => hashOf(name, 0, name.length)),
  );
  return (bytes, start, end) => {
    const mayBeName = hashes.has(hashOf(bytes, start, end));
    return end > start && !(mayBeName && names.has(looseName(bytes.toString('utf8', start, end))));
  };
}

/** Of the letters and digits of ASCII in either case, which all spellings of a name share. Not of `i`, since `İ` is one too. */
function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at]!;
    const lower = byte | LOWER_CASE_BIT;
    if (
      (byte >= Byte.Zero && byte <= Byte.Nine) ||
      (lower >= Byte.LowerA && lower <= Byte.LowerZ && lower !== Byte.LowerI)
    )
      hash = (Math.imul(hash, 31) + lower) & 0x3fffffff;
  }
  return hash;
}
