import { DataError, JsonNumber } from '@dataflow-host/pipeline';
import { isInExactRange } from '../values';

/** JSONata writes a fraction with this many digits at most. */
const DIGITS_IN_TEXT = 15;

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
