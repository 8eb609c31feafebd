import { DateTime, MONTH_NAMES, TICKS_PER_SECOND } from './date-time';

const LARGEST_OFFSET_MINUTES = 14 * 60;
const ISO = /^(\d{4})-(\d\d)-(\d\d)(?:T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,16}))?)?(Z|[+-]\d\d(?::\d\d)?)?)?$/;

/** ISO 8601, as a date in a document must be written. An offset moves the date to UTC. */
export function parseIsoDate(text: string): DateTime | undefined {
  const match = ISO.exec(text);
  if (!match) return undefined;
  const [, year, month, day, hour = 0, minute = 0, second = 0, fraction, zone] = match;
  const ticks = fraction ? ticksOf(fraction) : 0;
  const date = DateTime.of(+year!, +month!, +day!, +hour, +minute, +second, ticks);
  if (!date || !zone) return date;
  return zone === 'Z' ? DateTime.at(date.seconds, ticks, 'Z') : movedToUtc(date, zone);
}

/** The digits after a second's point, cut off at a tick. */
export function ticksOf(fraction: string): number {
  return Number(fraction.slice(0, 7).padEnd(7, '0'));
}

const MONTH_NAME = `(?<month>${MONTH_NAMES.map((name) => `${name}|${name.slice(0, 3)}`).join('|')})`;
const WEEKDAY = '(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? +)?';
const TIME = String.raw`(?<hour>\d\d?):(?<minute>\d\d?)(?::(?<second>\d\d?)(?:[.,](?<fraction>\d+))?)?`;
const ZONE = String.raw`(?<zone>Z|GMT|[+-]\d\d?(?::?\d\d)?)`;
/** `02.01.2026` is not among them: .NET reads it month first, and those who write it mean the day. */
const LENIENT_FORMS = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)(?:[-/.](?<day>\d\d?))?`,
  String.raw`(?<month>\d\d?)/(?<day>\d\d?)/(?<year>\d{4})`,
  String.raw`${WEEKDAY}(?<day>\d\d?)[ -]${MONTH_NAME}[ -](?<year>\d{4})`,
  String.raw`${WEEKDAY}${MONTH_NAME} (?<day>\d\d?),? (?<year>\d{4})`,
].map((day) => new RegExp(`^${day}(?:(?:T|,? +)${TIME}(?: ?(?<half>[AP]M))?)?(?: ?${ZONE})?$`, 'i'));

/**
 * ISO 8601 with `T` or a blank, `MM/dd/yyyy` and dates with English month names. Any zone, `Z` too, moves
 * the date to UTC and is written `+00:00`.
 */
export function parseLenientDate(text: string): DateTime | undefined {
  const trimmed = text.trim();
  for (const form of LENIENT_FORMS) {
    const parts = form.exec(trimmed)?.groups;
    if (parts) return dateOf(parts);
  }
  return undefined;
}

function dateOf(parts: Partial<Record<string, string>>): DateTime | undefined {
  const { year, month, day = 1, hour = 0, minute = 0, second = 0, fraction = 0, half, zone } = parts;
  const ticks = Math.round(Number(`0.${fraction}`) * TICKS_PER_SECOND);
  const isAfternoon = half?.toUpperCase() === 'PM';
  if (half && +hour > (isAfternoon ? 23 : 12)) return undefined;
  const hourOfDay = half ? (+hour % 12) + (isAfternoon ? 12 : 0) : +hour;
  const date = DateTime.of(+year!, monthNumber(month!), +day, hourOfDay, +minute, +second, ticks);
  return date && zone ? movedToUtc(date, zone) : date;
}

/** From 1, by its number or the start of its English name. 0 for any other word. */
export function monthNumber(month: string): number {
  if (/^\d/.test(month)) return Number(month);
  return MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(month.toLowerCase())) + 1;
}

/** Takes `date` as the clock in `zone`, which is `Z`, `GMT` or an offset such as `+02:00`. */
export function movedToUtc(date: DateTime, zone: string): DateTime | undefined {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d??)(?::?(\d\d))?$/.exec(zone) ?? [];
  const offset = +hours * 60 + +minutes;
  if (+minutes > 59 || offset > LARGEST_OFFSET_MINUTES) return undefined;
  return DateTime.at(date.seconds + (sign === '-' ? offset : -offset) * 60, date.ticks, '+00:00');
}
