import { type DateTime, MONTH_NAMES, padded } from './date-time';

const DAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const LONG_DATE = 'dddd, dd MMMM yyyy';
const STANDARD_PATTERNS: [letters: string, pattern: string][] = [
  ['oO', 'yyyy-MM-ddTHH:mm:ss.fffffffK'],
  ['s', 'yyyy-MM-ddTHH:mm:ss'],
  ['u', "yyyy-MM-dd HH:mm:ss'Z'"],
  ['rR', "ddd, dd MMM yyyy HH:mm:ss 'GMT'"],
  ['d', 'MM/dd/yyyy'],
  ['D', LONG_DATE],
  ['t', 'HH:mm'],
  ['T', 'HH:mm:ss'],
  ['g', 'MM/dd/yyyy HH:mm'],
  ['G', 'MM/dd/yyyy HH:mm:ss'],
  ['f', `${LONG_DATE} HH:mm`],
  ['FU', `${LONG_DATE} HH:mm:ss`],
  ['mM', 'MMMM dd'],
  ['yY', 'yyyy MMMM'],
];

/** Quoted text, an escape, `%` with the one letter that it isolates, a run of one letter, or a character. */
const TOKEN = /(['"])((?:\\.|(?!\1)[^\\])*)\1|\\(.)|%([^%\\'"])|([yMdHhmsfFtzg])\5*|./gs;

/** Adds one part of a pattern to the text so far. */
type Part = (text: string, date: DateTime, calendar: Date) => string;

/** A .NET date pattern, in the invariant culture. Throws if it is malformed. */
export function compileDatePattern(pattern: string): (date: DateTime) => string {
  const parts = Array.from(
    expanded(pattern).matchAll(TOKEN),
    ([token, , quoted, escaped, isolated]): Part => {
      const literal = quoted?.replace(/\\(.)/gs, '$1') ?? escaped;
      return literal === undefined ? partFor(isolated ?? token) : (text) => text + literal;
    },
  );
  return (date) => {
    const { calendar } = date;
    let text = '';
    for (const part of parts) text = part(text, date, calendar);
    return text;
  };
}

function expanded(pattern: string): string {
  if (pattern.length !== 1) return pattern;
  const standard = STANDARD_PATTERNS.find(([letters]) => letters.includes(pattern));
  if (standard) return standard[1];
  throw new Error(`'${pattern}' is not a standard date format; write '%${pattern}' to use it as a pattern`);
}

function partFor(token: string): Part {
  const { length } = token;
  const number =
    (of: (calendar: Date) => number, digits = Math.min(length, 2)): Part =>
    (text, _, calendar) =>
      text + padded(of(calendar), digits);
  const name =
    (names: string[], of: (calendar: Date) => number): Part =>
    (text, _, calendar) =>
      text + names[of(calendar)]!.slice(0, length === 3 ? 3 : undefined);

  switch (token[0]) {
    case 'y':
      return number((calendar) => calendar.getUTCFullYear() % (length > 2 ? Infinity : 100), length);
    case 'M':
      return length > 2
        ? name(MONTH_NAMES, (calendar) => calendar.getUTCMonth())
        : number((calendar) => calendar.getUTCMonth() + 1);
    case 'd':
      return length > 2
        ? name(DAY_NAMES, (calendar) => calendar.getUTCDay())
        : number((calendar) => calendar.getUTCDate());
    case 'H':
      return number((calendar) => calendar.getUTCHours());
    case 'h':
      return number((calendar) => calendar.getUTCHours() % 12 || 12);
    case 'm':
      return number((calendar) => calendar.getUTCMinutes());
    case 's':
      return number((calendar) => calendar.getUTCSeconds());
    case 'f':
    case 'F':
      return fractionPart(token);
    case 't':
      return (text, _, calendar) => text + (calendar.getUTCHours() < 12 ? 'AM' : 'PM').slice(0, length);
    case 'z':
      return (text) => text + (['+0', '+00'][length - 1] ?? '+00:00');
    case 'g':
      return (text) => `${text}A.D.`;
    case 'K':
      return (text, date) => text + date.kind;
    default:
      if (`'"\\%`.includes(token)) throw new Error(`the date pattern has an unfinished ${token}`);
      return (text) => text + token;
  }
}

function fractionPart(token: string): Part {
  if (token.length > 7) throw new Error(`'${token}' asks for more than the 7 digits that a second has`);
  if (token.startsWith('f')) return (text, date) => text + date.fraction.slice(0, token.length);
  return (text, date) => {
    const digits = date.fraction.slice(0, token.length).replace(/0+$/, '');
    return digits ? text + digits : text.replace(/\.$/, '');
  };
}
