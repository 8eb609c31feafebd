import { DataError, describeJson, type OptionType, types } from '@dataflow-host/pipeline';
import { DateTime, SECONDS_PER_DAY } from './date-time';

/** What to do with a local time that the clocks show twice. */
export const ON_AMBIGUOUS = ['Fail', 'Earlier', 'Later'] as const;
export type OnAmbiguous = (typeof ON_AMBIGUOUS)[number];

/** A zone's offsets in seconds on one UTC day. No zone changes its clocks twice in a day. */
interface Day {
  readonly before: number;
  readonly after: number;
  /** The first second of `after`. */
  readonly changeAt: number;
}

const MOST_CACHED_DAYS = 4096;

/** By name in lower case. Only real zones get in, so their number is bounded. */
const zones = new Map<string, TimeZone>();

/** An IANA time zone. A "clock" is a date and time without a zone, as the zone's clocks show it. */
export class TimeZone {
  /** `Intl` takes microseconds for each answer, and a file asks for every row. */
  private readonly days = new Map<number, Day>();

  private constructor(
    readonly name: string,
    private readonly format: Intl.DateTimeFormat,
  ) {}

  /** Throws `DataError` if there is no such zone. */
  static named(name: string): TimeZone {
    const key = name.toLowerCase();
    if (!zones.has(key)) zones.set(key, new TimeZone(name, offsetFormat(name)));
    return zones.get(key)!;
  }

  /** What the clocks show at an instant. Undefined if that is out of range. */
  clockAt({ seconds, ticks }: DateTime): DateTime | undefined {
    return DateTime.at(seconds + this.offsetAt(seconds), ticks, '');
  }

  /** When the clocks show `clock`, in UTC and in order: never if they skip it, twice if they repeat it. */
  instantsOf(clock: DateTime): DateTime[] {
    return this.secondsShowing(clock.seconds).flatMap((at) => DateTime.at(at, clock.ticks, 'Z') ?? []);
  }

  /** The one instant of `clock`. Throws `DataError` if it is skipped, or repeated with `Fail`. */
  instantOf(clock: DateTime, onAmbiguous: OnAmbiguous, remedy: string): DateTime | undefined {
    const [earlier, later = earlier] = this.secondsShowing(clock.seconds);
    if (earlier === undefined || later === undefined) {
      const message = `${clock.toString()} does not exist in ${this.name}, whose clocks skip it`;
      throw new DataError('SKIPPED_TIME', message);
    }
    if (earlier !== later && onAmbiguous === 'Fail') {
      const message = `${clock.toString()} occurs twice in ${this.name}, whose clocks go back. ${remedy}`;
      throw new DataError('AMBIGUOUS_TIME', message);
    }
    return DateTime.at(onAmbiguous === 'Later' ? later : earlier, clock.ticks, 'Z');
  }

  /** As `instantsOf`, in seconds since 1970. */
  secondsShowing(clock: number): number[] {
    const before = this.offsetAt(clock - SECONDS_PER_DAY);
    const after = this.offsetAt(clock + SECONDS_PER_DAY);
    if (before === after) return [clock - before];
    return [clock - before, clock - after].filter((at) => at + this.offsetAt(at) === clock);
  }

  /** The first second at which the clocks show `clock` or, if they skip it, jump past it. */
  firstSecondFrom(clock: number): number {
    return (
      this.secondsShowing(clock)[0] ?? this.changeAfter(clock - SECONDS_PER_DAY, clock + SECONDS_PER_DAY)!
    );
  }

  /** The first second after `from`, and up to `until`, with another offset than the one before it. */
  changeAfter(from: number, until: number): number | undefined {
    for (let day = Math.floor(from / SECONDS_PER_DAY); day * SECONDS_PER_DAY <= until; day++) {
      const { before, after, changeAt } = this.day(day);
      if (before !== after && changeAt > from && changeAt <= until) return changeAt;
    }
    return undefined;
  }

  /** How many seconds the clocks are ahead of UTC at a second since 1970. */
  offsetAt(seconds: number): number {
    const { before, after, changeAt } = this.day(Math.floor(seconds / SECONDS_PER_DAY));
    return seconds < changeAt ? before : after;
  }

  private day(number: number): Day {
    let day = this.days.get(number);
    if (!day) {
      if (this.days.size >= MOST_CACHED_DAYS) this.days.clear();
      this.days.set(number, (day = this.survey(number * SECONDS_PER_DAY)));
    }
    return day;
  }

  private survey(midnight: number): Day {
    let [low, high] = [midnight, midnight + SECONDS_PER_DAY];
    const [before, after] = [this.lookUp(low), this.lookUp(high)];
    while (before !== after && high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (this.lookUp(middle) === before) low = middle;
      else high = middle;
    }
    return { before, after, changeAt: high };
  }

  private lookUp(unixSeconds: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(this.format.format(unixSeconds * 1000)) ?? [];
    return (sign === '-' ? -1 : 1) * (+hours * 3600 + +minutes * 60 + +seconds);
  }
}

/** An option that names a zone. An unknown one refuses the pipeline. */
export const timeZoneName: OptionType<TimeZone> = {
  form: types.text.form,
  read: (yaml, context) => TimeZone.named(types.text.read(yaml, context)),
};

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw new DataError(
      'UNKNOWN_TIME_ZONE',
      `Expected an IANA time zone such as Europe/Vienna, but found ${describeJson(timeZone)}`,
    );
  }
}
