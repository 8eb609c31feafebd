import { DateTime, monthNumber, movedToUtc, parseLenientDate, ticksOf } from '../../values';

/** Quoted text, an escape, a fraction that may be absent, a run of one letter, or a character. */
const TOKEN = /(['"])(.*?)\1|\\(.)|\.F+|([yMdHhmsfFtz])\4*|./gs;
const ZONE = String.raw`(?<zone>Z|[+-]\d\d?(?::?\d\d)?)`;
/** Two-digit years up to this one are in the 2000s, as on .NET. */
const LAST_SHORT_YEAR = 49;

type Fields = Partial<Record<string, string>>;

/** Reads dates in a .NET pattern such as `dd.MM.yyyy HH:mm`. Throws if the pattern names no whole day. */
export function compileDateFormat(format: string): (text: string) => DateTime | undefined {
  // .NET's one-letter formats for whole dates are ISO 8601 or English with the month first.
  if (/^[oOsurRdDgGfF]$/.test(format)) return parseLenientDate;
  const source = format.replace(TOKEN, (token: string, _, quoted?: string, escaped?: string) =>
    (quoted ?? escaped) === undefined ? expressionFor(token) : literally(quoted ?? escaped!),
  );
  const fields: string[] = source.match(/\(\?<\w+>/g) ?? [];
  if (!fields.includes('(?<year>') || new Set(fields).size < fields.length) {
    throw new Error(
      `'${format}' must have the year (yyyy), and no part twice; MM is the month, mm the minute`,
    );
  }
  const expression = new RegExp(`^${source}$`, 'i');
  return (text) => {
    const found = expression.exec(text)?.groups;
    return found && dateOf(found);
  };
}

function expressionFor(token: string): string {
  if (token.startsWith('.F')) return String.raw`(?:\.(?<fraction>\d{0,${token.length - 1}}))?`;
  const { length } = token;
  const number = (field: string): string => String.raw`(?<${field}>\d\d?)`;
  switch (token[0]) {
    case 'y':
      return String.raw`(?<year>\d{${length > 2 ? 4 : 2}})`;
    case 'M':
      return length > 2 ? '(?<month>[a-z]{3,9})' : number('month');
    case 'd':
      return length > 2 ? '[a-z]{3,9}' : number('day');
    case 'H':
    case 'h':
      return number('hour');
    case 'm':
      return number('minute');
    case 's':
      return number('second');
    case 'f':
    case 'F':
      return String.raw`(?<fraction>\d{${token[0] === 'f' ? length : 0},${length}})`;
    case 't':
      return '(?<half>[AP])M?';
    case 'z':
      return ZONE;
    case 'K':
      return `${ZONE}?`;
    case 'Z':
      return '(?<zone>Z)';
    default:
      return literally(token);
  }
}

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function dateOf(fields: Fields): DateTime | undefined {
  const {
    year = '',
    month = '1',
    day = 1,
    hour = 0,
    minute = 0,
    second = 0,
    fraction = '',
    half,
    zone,
  } = fields;

  const hourOfDay = half && +hour <= 12 ? (+hour % 12) + (half.toUpperCase() === 'P' ? 12 : 0) : +hour;

  const date = DateTime.of(
    fullYear(year),
    monthNumber(month),
    +day,
    hourOfDay,
    +minute,
    +second,
    ticksOf(fraction),
  );
  return date && zone ? movedToUtc(date, zone) : date;
}

function fullYear(year: string): number {
  if (year.length > 2) return +year;
  return +year + (+year > LAST_SHORT_YEAR ? 1900 : 2000);
}
