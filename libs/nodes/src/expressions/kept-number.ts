import { DataError, JsonNumber } from '@dataflow-host/pipeline';

/** JSONata writes a fraction with this many digits at most. */
const DIGITS_IN_TEXT = 15;
const DIGITS_OF_A_DOUBLE = 17;
const DECIMAL = /^(-?)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i;

/**
 * A number that JSONata would not give back as it was written, such as `1.50` or a 64-bit id. The expression can
 * move it around like any value. It becomes a double only where something looks at it; see `read-numbers.ts`.
 */
export class KeptNumber {
  // Private to the language, so that paths and wildcards find no member here.
  readonly #number: JsonNumber;

  private constructor(number: JsonNumber) {
    this.#number = number;
  }

  static unlessPlain(number: JsonNumber): KeptNumber | number {
    const { text, value } = number;
    const isPlain = text.length <= DIGITS_IN_TEXT && `${value}` === text && isInExactRange(value);
    return isPlain ? value : new KeptNumber(number);
  }

  get json(): JsonNumber {
    return this.#number;
  }
}

export function isInExactRange(value: number): boolean {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
}

/** Whether a double has all the digits of a decimal number. */
export function fitsDouble(text: string): boolean {
  const value = Number(text);
  if (!isInExactRange(value)) return false;
  if (text.length <= DIGITS_IN_TEXT && value !== 0) return true;
  const exact = normalized(text);
  return exact === normalized(`${value}`) || exact === normalized(value.toPrecision(DIGITS_OF_A_DOUBLE));
}

/** The same text for all spellings of one decimal number. */
export function normalized(text: string): string {
  const [, sign, whole = '', fraction = '', exponent = 0] = DECIMAL.exec(text) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return end === 0
    ? '0'
    : `${sign}0.${digits.slice(0, end)}e${digits.length - fraction.length + Number(exponent)}`;
}

export function wouldLoseDigits(subject: string): DataError {
  return new DataError(
    'PRECISION_LOST',
    `${subject} would lose digits. Expressions compute with about 16 digits, up to ${Number.MAX_SAFE_INTEGER}; ` +
      'a longer number can be copied, tested for equality and made text',
  );
}

export function computedNumber(value: number): JsonNumber {
  if (isInExactRange(value)) return new JsonNumber(`${value}`);
  if (Number.isFinite(value)) throw wouldLoseDigits(`A result of about ${value.toPrecision(6)}`);
  throw new DataError('OUT_OF_RANGE', `A result is ${value}, as after a division by zero`);
}
