import { plainDecimal } from '@dataflow-host/pipeline';

const INTEGER = /^[ \t-\r]*[+-]?\d+[ \t-\r]*$/;
const DECIMAL = /^[ \t-\r]*([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?[ \t-\r]*$/;
const NOT_FINITE = /^\s*(?:[+-]?nan|([+-]?)infinity)\s*$/i;
const THOUSANDS = /^\s*[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:[.eE\s][^,]*)?$/;
/** No 64-bit integer has more. */
const MOST_DIGITS = 19;
const ALWAYS_EXACT_DIGITS = 15;
const DIGITS_OF_A_DOUBLE = 17;

/** A `number` where that is exact and a `bigint` only beyond, so equal integers are `===`. */
export type Integer = number | bigint;

/** Digits with an optional sign and blanks around them. Undefined for other text, and past 19 digits. */
export function parseInteger(text: string): Integer | undefined {
  return INTEGER.test(text) ? roundToInteger(text) : undefined;
}

/** Any decimal number, rounded half to even on its digits, so that 64 bits stay exact. */
export function roundToInteger(text: string): Integer | undefined {
  const plain = plainDecimal(text);
  // Adding zero turns -0 into 0.
  if (plain !== undefined) return roundHalfToEven(plain) + 0;
  const [, sign, whole, fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = (whole + fraction).replace(/^0+/, '');
  const point = digits.length - fraction.length + Number(exponent);
  if (digits === '' || point < 0) return 0;
  if (point > MOST_DIGITS) return undefined;

  let size = BigInt(digits.slice(0, point).padEnd(point, '0'));
  const rest = digits.slice(point);
  if (/^50*$/.test(rest) ? size % 2n === 1n : rest >= '5') size++;
  const integer = sign === '-' ? -size : size;
  return size <= Number.MAX_SAFE_INTEGER ? Number(integer) : integer;
}

/** A decimal number with an optional exponent, `NaN` or `Infinity`. No commas. */
export function parseDouble(text: string): number | undefined {
  const plain = plainDecimal(text);
  if (plain !== undefined) return plain;
  if (DECIMAL.test(text)) return Number(text);
  const match = NOT_FINITE.exec(text);
  if (!match) return undefined;
  return match[1] === undefined ? NaN : Number(`${match[1]}Infinity`);
}

/** As `parseDouble`, with commas as thousands marks. They must group three digits, so `1,5` is not 15. */
export function parseGroupedDouble(text: string): number | undefined {
  return parseDouble(THOUSANDS.test(text) ? text.replaceAll(',', '') : text);
}

export function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

export function isInExactRange(value: number): boolean {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
}

/** Whether a double has all the digits of a decimal number. */
export function fitsDouble(text: string): boolean {
  const value = Number(text);
  if (!isInExactRange(value)) return false;
  if (text.length <= ALWAYS_EXACT_DIGITS && value !== 0) return true;
  const exact = normalizedDecimal(text);
  return (
    exact === normalizedDecimal(`${value}`) ||
    exact === normalizedDecimal(value.toPrecision(DIGITS_OF_A_DOUBLE))
  );
}

/** The same text for all spellings of one decimal number. */
export function normalizedDecimal(text: string): string {
  const [, sign, whole = '', fraction = '', exponent = 0] = DECIMAL.exec(text) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return end === 0
    ? '0'
    : `${sign}0.${digits.slice(0, end)}e${digits.length - fraction.length + Number(exponent)}`;
}
