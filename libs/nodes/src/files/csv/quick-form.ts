import type { CellForm } from './cell-forms';

const [SPACE, COMMA, MINUS, POINT, ZERO, TWO, FOUR, NINE] = [32, 44, 45, 46, 48, 50, 52, 57];
const [UPPER_M, UPPER_T, LOWER_A, LOWER_N, LOWER_Z, LOWER_CASE_BIT] = [77, 84, 97, 110, 122, 32];
/** The first bytes of accented letters in UTF-8, and that of the typeset minus. */
const [FIRST_ACCENTED, PUNCTUATION] = [0xc3, 0xe2];

const isDigit = (byte: number): boolean => byte >= ZERO && byte <= NINE;

/**
 * As `formOf`, from a cell's bytes, for the cells that most files are made of: words, ISO dates before 24:00, and
 * numbers without thousands marks or an exponent. Undefined for all others.
 */
export function quickFormOf(bytes: Buffer, start: number, end: number): CellForm | undefined {
  if (start === end) return 'missing';
  const first = bytes[start]!;
  if (first > NINE) {
    const letter = first | LOWER_CASE_BIT;
    // Markers such as NaN begin with an N.
    const isWord = letter >= LOWER_A && letter <= LOWER_Z && letter !== LOWER_N;
    return isWord || (first >= FIRST_ACCENTED && first !== PUNCTUATION) ? 'text' : undefined;
  }
  const from = first === MINUS ? start + 1 : start;
  let mark = -1;
  for (let at = from; at < end; at++) {
    const byte = bytes[at]!;
    if (isDigit(byte)) continue;
    if (byte === MINUS && at === start + 4 && from === start && mark < 0) return isoForm(bytes, at, end);
    if ((byte !== POINT && byte !== COMMA) || mark >= 0) return undefined;
    mark = at;
  }
  const digits = (mark < 0 ? end : mark) - from;
  const startsWithZero = bytes[from] === ZERO;
  if (digits === 0 || mark === end - 1 || (startsWithZero && digits > 1)) return undefined;
  if (mark < 0) return 'whole';
  const mayBeThousands = end - mark === 4 && digits <= 3 && !startsWithZero;
  if (bytes[mark] === POINT) return mayBeThousands ? 'point or thousands' : 'decimal point';
  return mayBeThousands ? 'comma or thousands' : 'decimal comma';
}

/** @param at The hyphen after the year. */
function isoForm(bytes: Buffer, at: number, end: number): CellForm | undefined {
  const hasMonth = isDigit(bytes[at + 1]!) && isDigit(bytes[at + 2]!) && bytes[at + 3] === MINUS;
  if (end < at + 6 || !hasMonth || !isDigit(bytes[at + 4]!) || !isDigit(bytes[at + 5]!)) return undefined;
  if (end === at + 6) return 'plain date';
  const hasTime =
    end > at + 8 && (bytes[at + 6] === UPPER_T || bytes[at + 6] === SPACE) && isDigit(bytes[at + 7]!);
  const isLocal = (end > at + 15 && bytes[at + 15] === COMMA) || bytes[end - 1] === UPPER_M;
  return hasTime && !isLocal && (bytes[at + 7] !== TWO || bytes[at + 8] !== FOUR) ? 'plain date' : undefined;
}
