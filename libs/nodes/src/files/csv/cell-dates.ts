import { DateTime, MONTH_NAMES, padded, SECONDS_PER_DAY } from '../../values';

export const DATE_ORDERS = ['DayFirst', 'MonthFirst', 'YearFirst'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** `10.15.00` is a time too, but `10.15` may be hours with a fraction. */
const CLOCK = String.raw`(\d\d?)(?::|\.(?=\d\d\.))(\d\d)(?:[:.](\d\d(?:[.,]\d+|:\d{3})?))?`;
const TIME = String.raw`(?:(?:T|,?\s+|\s?[-_]\s?)${CLOCK}\s?([AP]M)?\s?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$`;
const DATE = new RegExp(String.raw`^(\d\d?|\d{4})([./ -])(\d\d?)\2(\d\d?|\d{4})${TIME}`, 'i');
const WITH_MONTH_NAME = /^(\d\d?)[ -]([a-z]{3,9})[ -](\d{4})/i;
/** As in POSIX. */
const FIRST_SHORT_YEAR = 1969;

export const ISO_DATE = /^\d{4}-\d\d-\d\d(?:$|[T ]\d)/;
/** An ISO date whose time needs no rewriting either. */
const ISO_THROUGHOUT = /^\d{4}-\d\d-\d\d(?:[T ](?!24)\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-][\d:]+)?)?$/;

/** A cell with three numbers that could be a date, and perhaps a time. */
export function dateParts(cell: string): RegExpExecArray | undefined {
  const parts = DATE.exec(cell) ?? DATE.exec(cell.replace(WITH_MONTH_NAME, yearFirst));
  if (!parts) return undefined;
  const [, first, separator, second, third, hour] = parts;
  if (first!.length === 4 || third!.length === 4) return first!.length === third!.length ? undefined : parts;
  // The likes of 1.2.10 are versions.
  const isPadded = first!.length + second!.length === 4;
  return third!.length === 2 && (isPadded || separator === '/' || hour !== undefined) ? parts : undefined;
}

/**
 * A date in ISO 8601. Undefined for any other cell, and for a date that is ISO already. Null if there is
 * no such date or time.
 */
export function isoDate(cell: string, order: DateOrder): string | null | undefined {
  const parts = ISO_THROUGHOUT.test(cell) ? undefined : dateParts(cell);
  if (!parts) return undefined;
  const [, first, , second, third, hour, minute, seconds = '00', half, zone = ''] = parts;
  const [year, month, day] = inOrder(first!, second!, third!, first!.length === 4 ? 'YearFirst' : order);
  let date = DateTime.of(year, month, day) && `${padded(year, 4)}-${padded(month)}-${padded(day)}`;
  if (!date || hour === undefined) return date ?? null;
  let hours = half ? (+hour % 12) + (half.toUpperCase() === 'PM' ? 12 : 0) : +hour;
  const rest = `${minute}:${seconds.replace(/[,:]/, '.')}`;
  // Meters stamp an interval with its end.
  if (hours === 24 && /^00:00(?:\.0+)?$/.test(rest)) {
    date = new Date(Date.parse(date) + SECONDS_PER_DAY * 1000).toISOString().slice(0, 10);
    hours = 0;
  }
  if (hours > 23 || +minute! > 59 || rest.slice(3, 5) > '60') return null;
  return `${date}T${padded(hours)}:${rest}${/^[a-z]/i.test(zone) ? 'Z' : zone}`;
}

/** The orders in which a date with a year of two digits exists. */
export function possibleOrders([, first, , second, third]: RegExpExecArray): DateOrder[] {
  return DATE_ORDERS.filter((order) => DateTime.of(...inOrder(first!, second!, third!, order)));
}

function yearFirst(written: string, day: string, name: string, year: string): string {
  const month = MONTH_NAMES.findIndex((full) => full.toLowerCase().startsWith(name.toLowerCase())) + 1;
  return month > 0 ? `${year}/${month}/${day}` : written;
}

function inOrder(first: string, second: string, third: string, order: DateOrder): [number, number, number] {
  if (order === 'YearFirst') return [fullYear(first), +second, +third];
  return order === 'DayFirst' ? [fullYear(third), +second, +first] : [fullYear(third), +first, +second];
}

function fullYear(written: string): number {
  if (written.length === 4) return +written;
  return +written + (1900 + +written < FIRST_SHORT_YEAR ? 2000 : 1900);
}
