import { Byte, LOWER_CASE_BIT } from './byte';
import type { CellForm } from './cell-forms';

const isDigit = (byte: number): boolean => byte >= Byte.Zero && byte <= Byte.Nine;

/**
 * As `formOf`, from a cell's bytes, for the cells that most files are made of: words, ISO dates before 24:00, and
 * numbers without thousands marks or an exponent. Undefined for all others.
 */
export function quickFormOf(bytes: Buffer, start: number, end: number): CellForm | undefined {
  if (start === end) return 'missing';
  const first = bytes[start]!;
  if (first > Byte.Nine) {
    const letter = first | LOWER_CASE_BIT;
    // Markers such as NaN begin with an N.
    const isWord = letter >= Byte.LowerA && letter <= Byte.LowerZ && letter !== Byte.LowerN;
    return isWord || (first >= Byte.FirstAccented && first !== Byte.Punctuation) ? 'text' : undefined;
  }
  const from = first === Byte.Minus ? start + 1 : start;
  let mark = -1;
  for (let at = from; at < end; at++) {
    const byte = bytes[at]!;
    if (isDigit(byte)) continue;
    if (byte === Byte.Minus && at === start + 4 && from === start && mark < 0) return isoForm(bytes, at, end);
    if ((byte !== Byte.Point && byte !== Byte.Comma) || mark >= 0) return undefined;
    mark = at;
  }
  const digits = (mark < 0 ? end : mark) - from;
  const startsWithZero = bytes[from] === Byte.Zero;
  if (digits === 0 || mark === end - 1 || (startsWithZero && digits > 1)) return undefined;
  if (mark < 0) return 'whole';
  const mayBeThousands = end - mark === 4 && digits <= 3 && !startsWithZero;
  if (bytes[mark] === Byte.Point) return mayBeThousands ? 'point or thousands' : 'decimal point';
  return mayBeThousands ? 'comma or thousands' : 'decimal comma';
}

/** @param at The hyphen after the year. */
function isoForm(bytes: Buffer, at: number, end: number): CellForm | undefined {
  const hasMonth = isDigit(bytes[at + 1]!) && isDigit(bytes[at + 2]!) && bytes[at + 3] === Byte.Minus;
  if (end < at + 6 || !hasMonth || !isDigit(bytes[at + 4]!) || !isDigit(bytes[at + 5]!)) return undefined;
  if (end === at + 6) return 'plain date';
  const hasTime =
    end > at + 8 &&
    (bytes[at + 6] === Byte.UpperT || bytes[at + 6] === Byte.Space) &&
    isDigit(bytes[at + 7]!);
  const isLocal = (end > at + 15 && bytes[at + 15] === Byte.Comma) || bytes[end - 1] === Byte.UpperM;
  return hasTime && !isLocal && (bytes[at + 7] !== Byte.Two || bytes[at + 8] !== Byte.Four)
    ? 'plain date'
    : undefined;
}
