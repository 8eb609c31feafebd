const DAY = 86_400;
/** The calendar's dates and weekdays repeat after 400 years, and any pair that occurs does so within 40. */
const DAYS_TO_SEARCH = 41 * 366;

interface Field {
  readonly title: string;
  readonly first: number;
  readonly last: number;
  /** Of the values from `first` on. */
  readonly names?: readonly string[];
}

const SECOND: Field = { title: 'second', first: 0, last: 59 };
const MINUTE: Field = { title: 'minute', first: 0, last: 59 };
const HOUR: Field = { title: 'hour', first: 0, last: 23 };
const DAY_OF_MONTH: Field = { title: 'day of the month', first: 1, last: 31 };
const MONTH: Field = {
  title: 'month',
  first: 1,
  last: 12,
  names: 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' '),
};
const WEEKDAY: Field = {
  title: 'weekday',
  first: 0,
  last: 7,
  names: 'SUN MON TUE WED THU FRI SAT'.split(' '),
};

const MACROS = new Map([
  ['@EVERY_SECOND', '* * * * * *'],
  ['@EVERY_MINUTE', '* * * * *'],
  ['@HOURLY', '0 * * * *'],
  ['@DAILY', '0 0 * * *'],
  ['@MIDNIGHT', '0 0 * * *'],
  ['@WEEKLY', '0 0 * * 0'],
  ['@MONTHLY', '0 0 1 * *'],
  ['@YEARLY', '0 0 1 1 *'],
  ['@ANNUALLY', '0 0 1 1 *'],
]);

/** @param weekday 0 is Sunday. */
type DayTest = (day: number, weekday: number, daysInMonth: number) => boolean;

/**
 * A cron expression in the dialect of Cronos, which OctoMesh schedules with. It knows no time zone: its times
 * are readings of a clock, in seconds since that clock showed 1970.
 */
export class CronExpression {
  /** Its second, minute or hour has `*`, a range or a step, so it means "every so often". */
  readonly isPeriodic: boolean;
  private readonly hours: number[];
  private readonly minutes: number[];
  private readonly seconds: number[];
  private readonly months: number[];
  private readonly dayTests: DayTest[];

  /** Throws if `text` is malformed or names no time that exists. */
  constructor(readonly text: string) {
    const written = text.trim().toUpperCase();
    const fields = (MACROS.get(written) ?? written).replaceAll('?', '*').split(/\s+/);
    if (fields.length === 5) fields.unshift('0');
    if (fields.length !== 6)
      throw new Error(
        `'${text}' must have five fields, or six with the second first, as in '0 30 6 * * MON-FRI'`,
      );
    const [second, minute, hour, day, month, weekday] = fields as [
      string,
      string,
      string,
      string,
      string,
      string,
    ];

    this.isPeriodic = /[*/-]/.test(second + minute + hour);
    this.seconds = valuesOf(second, SECOND);
    this.minutes = valuesOf(minute, MINUTE);
    this.hours = valuesOf(hour, HOUR);
    this.months = valuesOf(month, MONTH);
    this.dayTests = [dayOfMonthTest(day), weekdayTest(weekday)];
    if (this.nextAfter(0) === Infinity) throw new Error(`no day of the calendar fits '${text}'`);
  }

  nextAfter(clock: number): number {
    const today = Math.floor(clock / DAY);
    for (let day = today; day < today + DAYS_TO_SEARCH; day++) {
      const time = this.fits(day) ? this.timeOfDayAfter(clock - day * DAY) : undefined;
      if (time !== undefined) return day * DAY + time;
    }
    return Infinity;
  }

  private fits(daysSince1970: number): boolean {
    const date = new Date(daysSince1970 * DAY * 1000);
    const month = date.getUTCMonth() + 1;
    if (!this.months.includes(month)) return false;
    const daysInMonth = new Date(Date.UTC(date.getUTCFullYear(), month, 0)).getUTCDate();
    return this.dayTests.every((test) => test(date.getUTCDate(), date.getUTCDay(), daysInMonth));
  }

  private timeOfDayAfter(secondOfDay: number): number | undefined {
    for (const hour of this.hours) {
      for (const minute of this.minutes) {
        const start = hour * 3600 + minute * 60;
        if (start + this.seconds.at(-1)! > secondOfDay)
          return start + this.seconds.find((second) => start + second > secondOfDay)!;
      }
    }
    return undefined;
  }
}

/** Besides plain values: `L` (last), `L-3` (three days before it) and a `W` for the nearest working day. */
function dayOfMonthTest(text: string): DayTest {
  const [, beforeLast = '0', fixed, nearest = ''] = /^(?:L(?:-(\d+))?|(\d+)(?=W))(W?)$/.exec(text) ?? [];
  if (fixed === undefined && !/^L(?:-\d+)?W?$/.test(text)) {
    const days = valuesOf(text, DAY_OF_MONTH);
    return (day) => days.includes(day);
  }
  const fixedDay = fixed && valueOf(fixed, DAY_OF_MONTH);
  return (day, weekday, daysInMonth) => {
    const named = fixedDay || daysInMonth - Number(beforeLast);
    if (named < 1 || named > daysInMonth) return false;
    if (!nearest) return day === named;
    const namedWeekday = (weekday + named - day + 35) % 7;
    if (namedWeekday === 6) return day === (named === 1 ? 3 : named - 1);
    if (namedWeekday === 0) return day === (named === daysInMonth ? named - 2 : named + 1);
    return day === named;
  };
}

/** Besides plain values: `FRIL` (the month's last Friday) and `FRI#2` (its second). */
function weekdayTest(text: string): DayTest {
  const [, plain = text, last, nth] = /^(\w+)(?:(L)|#([1-5]))$/.exec(text) ?? [];
  const weekdays = valuesOf(plain, WEEKDAY).map((weekday) => weekday % 7);
  return (day, weekday, daysInMonth) =>
    weekdays.includes(weekday) && (!last || day + 7 > daysInMonth) && (!nth || Math.ceil(day / 7) === +nth);
}

function valuesOf(list: string, field: Field): number[] {
  return list
    .split(',')
    .flatMap((item) => rangeOf(item, field))
    .sort((a, b) => a - b);
}

function rangeOf(item: string, field: Field): number[] {
  const match = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(item);
  if (!match) throw notAValue(item, field);
  const [, start, end, stepText] = match;
  const step = Number(stepText ?? 1);
  if (step < 1 || step > field.last) throw new Error(`the step in '${item}' must be from 1 to ${field.last}`);

  const from = start ? valueOf(start, field) : field.first;
  const openEnd = start && !stepText ? from : field.last;
  const to = end ? valueOf(end, field) : openEnd;
  // A reversed range such as 22-2 wraps around. Sunday is both 0 and 7, and counts once.
  const cycle = field === WEEKDAY ? 7 : field.last - field.first + 1;
  const count = Math.floor((to - from + (to < from ? cycle : 0)) / step) + 1;
  return Array.from({ length: count }, (_, i) => ((from + i * step - field.first) % cycle) + field.first);
}

function valueOf(text: string, field: Field): number {
  const value = /^\d+$/.test(text) ? Number(text) : (field.names?.indexOf(text) ?? -1) + field.first;
  if (value < field.first || value > field.last) throw notAValue(text, field);
  return value;
}

function notAValue(text: string, { title, first, last, names }: Field): Error {
  const byName = names ? ` or ${names[0]} to ${names.at(-1)}` : '';
  return new Error(`'${text}' is no ${title}, which is ${first} to ${last}${byName}`);
}
