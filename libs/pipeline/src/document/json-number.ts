import { Char, codeAt } from './code-units';

/** Up to 15 digits and their power of ten are exact doubles, so their quotient is rounded correctly. */
export const MOST_EXACT_DIGITS = 15;
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

/** A number that keeps its text, since .NET tells `1.0` from `1` and reads 64-bit integers exactly. */
export class JsonNumber {
  /** @param text A valid JSON number. */
  constructor(readonly text: string) {}

  get value(): number {
    return plainDecimal(this.text) ?? Number(this.text);
  }

  /** Undefined if the text is no JSON number. */
  static parse(text: string): JsonNumber | undefined {
    return JSON_NUMBER.test(text) ? new JsonNumber(text) : undefined;
  }

  static integer(value: number | bigint): JsonNumber {
    return new JsonNumber(`${value}`);
  }

  /** A double as .NET serializes it: `6.0` when whole, and text when it is not finite. */
  static double(value: number): JsonNumber | string {
    if (!Number.isFinite(value)) return `${value}`;
    const text = doubleText(value);
    return new JsonNumber(Number.isInteger(value) && Math.abs(value) < 1e17 ? `${text}.0` : text);
  }

  /**
   * As `double` of the value of text such as `-12.50`, by trimming the text. Undefined for text whose digits may
   * change, and for text that is no number.
   */
  static doubleOfDecimal(text: string): JsonNumber | undefined {
    const value = plainDecimal(text);
    if (value === undefined || Math.abs(value) < 1e-4) return undefined;
    const start = value < 0 ? 1 : 0;
    if (codeAt(text, start) === Char.Zero && codeAt(text, start + 1) !== Char.Dot) return undefined;
    return JsonNumber.doubleOfPlain(text);
  }

  /** The same for text that is known to be of that kind, or zero. */
  static doubleOfPlain(text: string): JsonNumber {
    const { length } = text;
    let point = length - 1;
    while (point >= 0 && codeAt(text, point) !== Char.Dot) point--;
    if (point < 0 || point === length - 1) return new JsonNumber(point < 0 ? `${text}.0` : `${text}0`);
    let end = length;
    while (end > point + 2 && codeAt(text, end - 1) === Char.Zero) end--;
    return new JsonNumber(end === length ? text : text.slice(0, end));
  }

  /** As `double`, without the `.0`. */
  static shortest(value: number): JsonNumber | string {
    return Number.isFinite(value) ? new JsonNumber(doubleText(value)) : `${value}`;
  }
}

/**
 * The value of short text such as `-12.5`, several times faster than by `Number`. Undefined for all other
 * text, whether it is a number or not.
 */
export function plainDecimal(text: string): number | undefined {
  const { length } = text;
  const start = length > 1 && codeAt(text, 0) === Char.Minus ? 1 : 0;
  if (length === 0 || length > MOST_EXACT_DIGITS) return undefined;
  let digits = 0;
  let divisor = 0;
  for (let at = start; at < length; at++) {
    const char = codeAt(text, at);
    if (char >= Char.Zero && char <= Char.Nine) {
      digits = digits * 10 + (char - Char.Zero);
      divisor *= 10;
    } else if (char === Char.Dot && divisor === 0 && at > start) divisor = 1;
    else return undefined;
  }
  return (start ? -digits : digits) / (divisor || 1);
}

/** The shortest digits that read back as `value`, in .NET's notation. */
export function doubleText(value: number): string {
  const size = Math.abs(value);
  if ((size >= 1e-4 && size < 1e17) || !Number.isFinite(value)) return `${value}`;
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  return value
    .toExponential()
    .replace(/e([+-])(\d+)/, (_, sign: string, digits: string) => `E${sign}${digits.padStart(2, '0')}`);
}
