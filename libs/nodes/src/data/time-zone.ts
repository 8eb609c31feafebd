import { DataError, describeJson } from '@dataflow-host/pipeline';
import { DateTime, SECONDS_PER_DAY } from '../values';

/** By name in lower case. Only real zones get in, so their number is bounded. */
const zones = new Map<string, TimeZone>();

/** An IANA time zone. */
export class TimeZone {
  private constructor(
    private readonly name: string,
    private readonly format: Intl.DateTimeFormat,
  ) {}

  /** Throws `DataError` if there is no such zone. */
  static named(name: string): TimeZone {
    const key = name.toLowerCase();
    if (!zones.has(key)) zones.set(key, new TimeZone(name, offsetFormat(name)));
    return zones.get(key)!;
  }

  /** What the zone's clocks show at an instant. Undefined if that is out of range. */
  clockAt({ seconds, ticks }: DateTime): DateTime | undefined {
    return DateTime.at(seconds + this.offsetAt(seconds), ticks, '');
  }

  /** When the zone's clocks first show `clock`. Throws `DataError` if they skip it. */
  instantOf(clock: DateTime): DateTime | undefined {
    const instants = [-SECONDS_PER_DAY, SECONDS_PER_DAY]
      .map((shift) => clock.seconds - this.offsetAt(clock.seconds + shift))
      .filter((seconds) => seconds + this.offsetAt(seconds) === clock.seconds);
    if (instants.length === 0) {
      throw new DataError(
        'SKIPPED_TIME',
        `${clock.toString()} does not exist in ${this.name}, whose clocks skip it`,
      );
    }
    return DateTime.at(Math.min(...instants), clock.ticks, 'Z');
  }

  private offsetAt(unixSeconds: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(this.format.format(unixSeconds * 1000)) ?? [];
    return (sign === '-' ? -1 : 1) * (+hours * 3600 + +minutes * 60 + +seconds);
  }
}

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
