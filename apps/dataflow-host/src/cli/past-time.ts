import { InvalidArgumentError } from 'commander';

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/i;

/** Reads an age such as `2h`, or a time. Without an offset that is UTC, as all times that the commands print are. */
export function pastTime(text: string): string {
  const [, amount, unit] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  if (unit)
    return new Date(Date.now() - Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]).toISOString();
  const [, day, time = '00:00', offset = 'Z'] = TIME.exec(text) ?? [];
  const date = new Date(`${day}T${time}${offset}`);
  // `Date` would take 30 February for a day in March.
  if (day && date.toJSON() && new Date(day).toJSON().startsWith(day)) return date.toISOString();
  throw new InvalidArgumentError(
    'Expected an age such as 30m, 2h or 7d, or a time such as 2025-03-01T08:00Z.',
  );
}
