import type { NodeName } from '@host-api';

const whole = new Intl.NumberFormat('en');
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const number = (value: number) => whole.format(value);

/** At most five characters, for narrow places. */
export const compact = (value: number) => (value < 10_000 ? number(value) : short.format(value));

export const rate = (perSecond: number) => short.format(Math.round(perSecond * 10) / 10);

export const count = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export function duration(ms: number): string {
  if (ms < 1) return `${Math.round(ms * 1000)} µs`;
  return ms < 1000 ? `${short.format(ms)} ms` : `${short.format(ms / 1000)} s`;
}

/** Local time, with the date unless it is today. */
export function moment(time: string | number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString('en-GB', { dateStyle: isToday ? undefined : 'medium', timeStyle: 'medium' });
}

export function age(seconds: number): string {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${number(Math.round(seconds / 3600))} h`;
}

export const megabytes = (bytes: number) => `${short.format(Math.round((bytes / 2 ** 20) * 10) / 10)} MB`;

export const nodeLabel = ({ id, type, description }: NodeName) =>
  `${id} ${type}${description ? `: ${description}` : ''}`;

/** For a list that may hold only the newest of `total`. */
export const latestOf = (shown: number, total: number, noun: string) =>
  total > shown ? `The latest ${number(shown)} of ${count(total, noun)}` : count(shown, noun);
