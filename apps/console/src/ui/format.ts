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
