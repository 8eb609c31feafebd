export const TICKS_PER_SECOND = 10_000_000;
export const SECONDS_PER_DAY = 86_400;

const FIRST_SECOND = -62_135_596_800;
const LAST_SECOND = 253_402_300_799;
const SECONDS_PER_400_YEARS = 146_097 * SECONDS_PER_DAY;

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');

/** .NET's three kinds of date, each named by the suffix that it is written with. */
export type DateKind = '' | 'Z' | '+00:00';

/** A date and time from the year 1 to 9999, precise to a tick of 100 ns. */
export class DateTime {
  static readonly earliest = new DateTime(FIRST_SECOND, 0, '');

  /**
   * @param seconds Whole seconds since 1970.
   * @param ticks The fraction of the second.
   */
  private constructor(
    readonly seconds: number,
    readonly ticks: number,
    readonly kind: DateKind,
  ) {}

  /** Undefined if out of range. `ticks` may be negative or exceed a second. */
  static at(seconds: number, ticks: number, kind: DateKind): DateTime | undefined {
    const carry = Math.floor(ticks / TICKS_PER_SECOND);
    const whole = seconds + carry;
    const isInRange = whole >= FIRST_SECOND && whole <= LAST_SECOND;
    return isInRange ? new DateTime(whole, ticks - carry * TICKS_PER_SECOND, kind) : undefined;
  }

  /** A date without a zone. Undefined if the calendar or the clock has no such place. */
  static of(
    year: number,
    month: number,
    day: number,
    hour = 0,
    minute = 0,
    second = 0,
    ticks = 0,
  ): DateTime | undefined {
    if (month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 59) return undefined;
    const midnight = midnightOf(year, month, day);
    if (day > 28 && midnight >= midnightOf(year, month + 1, 1)) return undefined;
    return DateTime.at(midnight + hour * 3600 + minute * 60 + second, ticks, '');
  }

  static fromUnixMilliseconds(milliseconds: number): DateTime | undefined {
    const seconds = Math.floor(milliseconds / 1000);
    return DateTime.at(seconds, (milliseconds - seconds * 1000) * 10_000, 'Z');
  }

  static now(): DateTime {
    return DateTime.fromUnixMilliseconds(Date.now())!;
  }

  /** Whole days since 1970. */
  get days(): number {
    return Math.floor(this.seconds / SECONDS_PER_DAY);
  }

  get secondOfDay(): number {
    return this.seconds - this.days * SECONDS_PER_DAY;
  }

  /** For its `getUTC…` methods. It lacks the fraction. */
  get calendar(): Date {
    return new Date(this.seconds * 1000);
  }

  /** All seven digits. */
  get fraction(): string {
    return padded(this.ticks, 7);
  }

  /** Ignores the kind. */
  compare(other: DateTime): number {
    return this.seconds - other.seconds || this.ticks - other.ticks;
  }

  /** The form that documents hold. */
  toString(): string {
    const { calendar } = this;
    const day = `${padded(calendar.getUTCFullYear(), 4)}-${padded(calendar.getUTCMonth() + 1)}-${padded(calendar.getUTCDate())}`;
    const fraction = this.ticks === 0 ? '' : `.${this.fraction.replace(/0+$/, '')}`;
    return `${day}T${clockText(this.secondOfDay)}${fraction}${this.kind}`;
  }
}

/** `HH:mm:ss` */
export function clockText(secondOfDay: number): string {
  const minutes = Math.floor(secondOfDay / 60);
  return `${padded(Math.floor(minutes / 60))}:${padded(minutes % 60)}:${padded(secondOfDay % 60)}`;
}

const TWO_DIGITS = Array.from({ length: 100 }, (_, value) => `${value}`.padStart(2, '0'));

export function padded(value: number, digits = 2): string {
  return (digits === 2 && TWO_DIGITS[value]) || `${value}`.padStart(digits, '0');
}

/** `Date.UTC` reads the years 0 to 99 as 1900 to 1999; the calendar repeats every 400 years. */
function midnightOf(year: number, month: number, day: number): number {
  return Date.UTC(year + 400, month - 1, day) / 1000 - SECONDS_PER_400_YEARS;
}
