import { DateTime, SECONDS_PER_DAY, TICKS_PER_SECOND, type TimeZone } from '../values';

export const TICKS_PER_DAY = SECONDS_PER_DAY * TICKS_PER_SECOND;

/** The start of the interval that holds `date`, counted from midnight. `interval` is in ticks. */
export function floored(date: DateTime, interval: number): DateTime | undefined {
  const excess = (date.secondOfDay * TICKS_PER_SECOND + date.ticks) % interval;
  return DateTime.at(date.seconds, date.ticks - excess, date.kind);
}

/** As `floored`, for an instant and by the clocks of `zone`. The result is in UTC. */
export function flooredIn(zone: TimeZone, instant: DateTime, interval: number): DateTime | undefined {
  const clock = zone.clockAt(instant);
  const start = clock && floored(clock, interval);
  if (!start) return undefined;
  const first = zone.firstSecondFrom(start.seconds);
  const second = zone.secondsShowing(start.seconds)[1];
  // When the clocks go back, an interval that fits into the repeated time occurs twice. A longer one grows.
  const isRepeat =
    second !== undefined && second <= instant.seconds && interval <= (second - first) * TICKS_PER_SECOND;
  return DateTime.at(isRepeat ? second : first, start.ticks, 'Z');
}
