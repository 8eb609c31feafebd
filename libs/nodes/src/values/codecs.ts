import { type Json, JsonArray, JsonNumber } from '@dataflow-host/pipeline';
import { DateTime } from './date-time';
import { type Integer, parseDouble, parseGroupedDouble, parseInteger, roundToInteger } from './number-text';
import { parseIsoDate, parseLenientDate } from './parse-date';
import { normalizeTimeSpan } from './time-span';

/** How one value type is read and written. What is not of the type gives undefined. */
export interface Codec<T = unknown> {
  /** Completes "… is not …". */
  readonly expected: string;
  /** What .NET takes a missing value for. Types that have one allow no null in their arrays. */
  readonly zero?: T;
  fromJson(value: Json): T | undefined;
  /** For YAML literals and other text, such as a CSV cell. */
  fromText(text: string): T | undefined;
  toJson(value: T): Json;
  /** Two values are equal if their keys are the same to a `Map`. */
  key(value: T): unknown;
}

const itself = <T>(value: T): T => value;

const string: Codec<string> = {
  expected: 'text',
  fromJson: (value) => (typeof value === 'string' ? value : undefined),
  fromText: itself,
  toJson: itself,
  key: itself,
};

const BOOLEANS = new Map([
  ['true', true],
  ['false', false],
]);

const boolean: Codec<boolean> = {
  expected: 'true or false',
  zero: false,
  fromJson: (value) => (typeof value === 'boolean' ? value : undefined),
  fromText: (text) => BOOLEANS.get(text.trim().toLowerCase()),
  toJson: itself,
  key: itself,
};

function integer<T extends Integer>(least: T, most: T, fractions: 'rounded' | 'refused'): Codec<T> {
  return {
    expected: `a whole number from ${least} to ${most}`,
    zero: 0 as T,
    fromJson(value) {
      const text = value instanceof JsonNumber ? value.text : value;
      if (typeof text !== 'string') return undefined;
      return inRange(fractions === 'rounded' ? roundToInteger(text) : parseInteger(text), least, most);
    },
    fromText: (text) => inRange(parseInteger(text), least, most),
    toJson: (value) => JsonNumber.integer(value),
    key: itself,
  };
}

function inRange<T extends Integer>(value: Integer | undefined, least: T, most: T): T | undefined {
  return value !== undefined && value >= least && value <= most ? (value as T) : undefined;
}

const double: Codec<number> = {
  expected: 'a number such as 1234.5',
  zero: 0,
  fromJson(value) {
    if (value instanceof JsonNumber) return value.value;
    return typeof value === 'string' ? parseDouble(value) : undefined;
  },
  fromText: parseGroupedDouble,
  toJson: (value) => JsonNumber.double(value),
  key: itself,
};

const dateTime: Codec<DateTime> = {
  expected: 'a date such as 2026-05-04 or 2026-05-04T06:07:08Z',
  zero: DateTime.earliest,
  fromJson: (value) => (typeof value === 'string' ? parseIsoDate(value) : undefined),
  fromText: parseLenientDate,
  toJson: (value) => value.toString(),
  key: ({ seconds, ticks }) => `${seconds} ${ticks}`,
};

const timeSpan: Codec<string> = {
  expected: 'a duration such as 01:30:00',
  zero: '00:00:00',
  fromJson: (value) => (typeof value === 'string' ? normalizeTimeSpan(value) : undefined),
  fromText: (text) => normalizeTimeSpan(text.trim()),
  toJson: itself,
  key: itself,
};

function arrayOf<T>(element: Codec<T>, expected: string): Codec<(T | null)[]> {
  const read = (item: Json): T | null | undefined =>
    item === null && element.zero === undefined ? null : element.fromJson(item);
  return {
    expected,
    fromJson(value) {
      const elements = value instanceof JsonArray ? value.items.map(read) : undefined;
      return elements?.every((item) => item !== undefined) ? elements : undefined;
    },
    fromText: () => undefined,
    toJson: (elements) => JsonArray.of(elements.map((item) => (item === null ? null : element.toJson(item)))),
    key: (elements) => JSON.stringify(elements),
  };
}

const int = integer<number>(-(2 ** 31), 2 ** 31 - 1, 'rounded');

export const codecs = {
  String: string,
  Boolean: boolean,
  Int: int,
  Int64: integer<Integer>(-(2n ** 63n), 2n ** 63n - 1n, 'rounded'),
  Enum: integer<number>(-(2 ** 31), 2 ** 31 - 1, 'refused'),
  Binary: integer<number>(0, 255, 'refused'),
  Double: double,
  DateTime: dateTime,
  TimeSpan: timeSpan,
  StringArray: arrayOf(string, 'an array of text'),
  IntArray: arrayOf(int, 'an array of whole numbers'),
} as const;
