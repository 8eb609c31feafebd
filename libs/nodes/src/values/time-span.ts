import { clockText, SECONDS_PER_DAY, TICKS_PER_SECOND } from './date-time';
import { ticksOf } from './parse-date';

const TIME_SPAN = /^(-?)(?:(\d{1,8})|(?:(\d{1,8})\.)?(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,7}))?)?)$/;
const MOST_DAYS = 10_675_199;

/** `[-][d.]hh:mm[:ss[.fffffff]]` in the one form that .NET writes, so equal spans have equal text. */
export function normalizeTimeSpan(text: string): string | undefined {
  const match = TIME_SPAN.exec(text);
  if (!match) return undefined;
  const [, sign, onlyDays = 0, days = onlyDays, hours = 0, minutes = 0, seconds = 0, fraction = ''] = match;
  if (+days > MOST_DAYS || +hours > 23 || +minutes > 59 || +seconds > 59) return undefined;
  const clock = clockText(+hours * 3600 + +minutes * 60 + +seconds);
  const size = `${+days ? `${+days}.` : ''}${clock}${+fraction ? `.${fraction.padEnd(7, '0')}` : ''}`;
  return size === '00:00:00' ? size : sign + size;
}

/** The length of a span that `normalizeTimeSpan` gave. */
export function ticksIn(span: string): number {
  const [, sign, , days = 0, hours = 0, minutes = 0, seconds = 0, fraction = ''] = TIME_SPAN.exec(span)!;
  const whole = +days * SECONDS_PER_DAY + +hours * 3600 + +minutes * 60 + +seconds;
  return (sign ? -1 : 1) * (whole * TICKS_PER_SECOND + ticksOf(fraction));
}

/** The span of a number of ticks. */
export function timeSpanOf(ticks: bigint): string | undefined {
  const size = ticks < 0n ? -ticks : ticks;
  const seconds = Number(size / BigInt(TICKS_PER_SECOND));
  const fraction = `${size % BigInt(TICKS_PER_SECOND)}`.padStart(7, '0');
  const days = Math.floor(seconds / SECONDS_PER_DAY);
  return normalizeTimeSpan(
    `${ticks < 0n ? '-' : ''}${days}.${clockText(seconds % SECONDS_PER_DAY)}.${fraction}`,
  );
}
