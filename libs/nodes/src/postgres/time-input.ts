import { DataError, describeJson, type Json } from '@dataflow-host/pipeline';
import { DateTime, TICKS_PER_SECOND, type TimeZone } from '../values';

const CLOCK = String.raw`(2[0-4]|[01]?\d):([0-5]\d)(?::([0-5]\d|60)(\.\d+)?)?`;
const OFFSET = String.raw`(Z|UTC|([+-])(\d\d)(?::?(\d\d))?)`;
const DATE_AND_TIME = new RegExp(String.raw`^(\d{4})-(\d\d)-(\d\d)(?:[T ]${CLOCK} ?${OFFSET}?)?$`, 'i');
const TIME = new RegExp(`^${CLOCK} ?${OFFSET}?$`, 'i');
const TWELVE_HOUR_TIME = /^\d\d?:\d\d(?::\d\d)? ?[AP]M$/i;
/** The usual form, which every type of date takes as it stands. */
const IN_UTC = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/;
const INFINITY = /^-?infinity$/i;
const REMEDY = "Set 'timeZone' on the file trigger, which settles it by the order of the rows";

type TimeInput = (value: Json, timeZone: TimeZone | undefined) => string;

/**
 * For each type of date and time, the text that means the same on every server, whatever its `DateStyle` and
 * time zone. They throw `DataError` for a value that has no such text.
 */
export const TIME_INPUTS: Readonly<Record<string, TimeInput | undefined>> = {
  date: dateInput((text) => text),

  // Dropping the offsets, as the server would, makes one time of two.
  timestamp: dateInput((text) => utcClockOf(text) ?? text),

  timestamptz: dateInput((text, parts, timeZone) => {
    if (parts[8] !== undefined) return text;
    if (!timeZone) {
      throw new DataError(
        'TIME_ZONE_MISSING',
        `${text} has no time zone. Set 'timeZone' on the file trigger or on this node`,
      );
    }
    return (timeZone.instantOf(clockOf(parts), 'Fail', REMEDY) ?? notADate(text)).toString();
  }),

  time: (value) => {
    const text = textOf(value);
    const parts = TIME.exec(text);
    if (parts ? !Number(parts[7]) && !Number(parts[8]) : TWELVE_HOUR_TIME.test(text)) return text;
    return refuse('a time without an offset, such as 14:30:00', value);
  },

  timetz: (value) => {
    const text = textOf(value);
    return TIME.exec(text)?.[5] ? text : refuse('a time with an offset, such as 14:30:00+01:00', value);
  },
};

/** The server would read the days of a `TimeSpan`, `1.02:00:00`, as 1.02 days and then two hours. */
export function intervalInput(value: Json): Json {
  return typeof value === 'string' ? value.replace(/^(-?)(\d+)\.(?=\d\d?:)/, '$1$2 days $1') : value;
}

/** The time in UTC, written without a zone. Undefined unless the text is an ISO time with an offset. */
export function utcClockOf(text: string): string | undefined {
  const parts = DATE_AND_TIME.exec(text);
  if (parts?.[8] === undefined) return undefined;
  const [sign, hours = 0, minutes = 0] = parts.slice(9);
  return clockOf(parts, (sign === '-' ? 1 : -1) * (+hours * 3600 + +minutes * 60)).toString();
}

function dateInput(
  convert: (text: string, parts: RegExpExecArray, timeZone: TimeZone | undefined) => string,
): TimeInput {
  return (value, timeZone) => {
    if (typeof value === 'string' && IN_UTC.test(value)) return value;
    const text = textOf(value);
    const parts = DATE_AND_TIME.exec(text);
    if (parts) return convert(text, parts, timeZone);
    return INFINITY.test(text) ? text : notADate(value);
  };
}

function clockOf(parts: RegExpExecArray, shiftSeconds = 0): DateTime {
  const [text, year, month, day, hour = 0, minute = 0, second = 0, fraction = 0] = parts;
  const midnight = DateTime.of(Number(year), Number(month), Number(day));
  const seconds = +hour * 3600 + +minute * 60 + +second;
  if (!midnight || seconds > 24 * 3600) return notADate(text);
  const ticks = Math.round(+fraction * TICKS_PER_SECOND);
  return DateTime.at(midnight.seconds + seconds + shiftSeconds, ticks, '') ?? notADate(text);
}

const textOf = (value: Json): string => (typeof value === 'string' ? value.trim() : '');

function notADate(value: Json): never {
  return refuse('an ISO date such as 2026-03-11 or 2026-03-11T14:30:00Z', value);
}

function refuse(expected: string, value: Json): never {
  throw new DataError('ROW_REJECTED', `Expected ${expected}, but found ${describeJson(value)}`);
}
