import { padded } from '../../values';

export type DecimalMark = '.' | ',';
export type DateOrder = 'DayFirst' | 'MonthFirst';

/** What a cell's spelling says about its column. */
export type CellForm =
  | 'missing'
  | 'text'
  /** `1,2,3`: the commas of this column are no decimal marks. */
  | 'list'
  /** Says nothing about the decimal mark: `12`, `1 234`, `1.234.567`. */
  | 'whole'
  | 'decimal point'
  | 'decimal comma'
  /** `1.234` */
  | 'point or thousands'
  /** `1,234` */
  | 'comma or thousands'
  /** The same in either order: `2026-03-04`, `03/03/2026`. */
  | 'plain date'
  | 'day first'
  | 'month first'
  /** `03/04/2026` */
  | 'either first';

const MISSING = /^(?:|-+|\?|n\/?a|nan|null|none|#[a-z].*[!?a])$/i;
const NUMBER = {
  '.': /^[+−-]?(?:0|[1-9]\d*|[1-9]\d{0,2}([,'’\s])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}|(?=\.))(?:\.\d+)?(?:e[+-]?\d+)?$/i,
  ',': /^[+−-]?(?:0|[1-9]\d*|[1-9]\d{0,2}([.'’\s])\d{3}(?:\1\d{3})*|(?=,))(?:,\d+)?(?:e[+-]?\d+)?$/i,
};
const GROUP_MARKS = { '.': /[,'’\s]/g, ',': /[.'’\s]/g };
const ISO_DATE = /^\d{4}-\d\d-\d\d(?:$|[T ]\d)/;
const LOCAL_DATE =
  /^(\d\d?)([./-])(\d\d?)\2(\d{4})(?:(?:T|,?\s+)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s?([AP]M)?\s?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

export function formOf(cell: string): CellForm {
  if (MISSING.test(cell)) return 'missing';
  const [withPoint, withComma] = [NUMBER['.'].test(cell), NUMBER[','].test(cell)];
  if (withPoint && withComma) {
    if (cell.includes('.')) return 'point or thousands';
    return cell.includes(',') ? 'comma or thousands' : 'whole';
  }
  if (withPoint) return cell.includes('.') ? 'decimal point' : 'whole';
  if (withComma) return cell.includes(',') ? 'decimal comma' : 'whole';
  if (ISO_DATE.test(cell)) return 'plain date';
  const date = LOCAL_DATE.exec(cell);
  if (date) return dateForm(Number(date[1]), Number(date[3]), date[2]!);
  return /^\d+,\d+,[\d,]+$/.test(cell) ? 'list' : 'text';
}

function dateForm(first: number, second: number, separator: string): CellForm {
  if (Math.min(first, second) < 1 || Math.min(first, second) > 12 || Math.max(first, second) > 31)
    return 'text';
  if (first === second) return 'plain date';
  if (second > 12) return 'month first';
  // Where dates are written with points, the day comes first.
  return first > 12 || separator === '.' ? 'day first' : 'either first';
}

export type CellKind = 'missing' | 'text' | 'number' | 'date';

export function kindOf(form: CellForm): CellKind {
  if (form === 'missing' || form === 'text') return form;
  if (form === 'list') return 'text';
  return form === 'plain date' || form.endsWith('first') ? 'date' : 'number';
}

/** The number with a decimal point and no thousands marks, if the cell is one. */
export function plainNumber(cell: string, mark: DecimalMark): string | undefined {
  return NUMBER[mark].test(cell)
    ? cell.replace(GROUP_MARKS[mark], '').replace(',', '.').replace('−', '-')
    : undefined;
}

/** A date with the year last in ISO 8601, undefined for any other cell, and null if there is no such date. */
export function isoDate(cell: string, order: DateOrder): string | null | undefined {
  const parts = LOCAL_DATE.exec(cell);
  if (!parts) return undefined;
  const [, first, , second, year, hour, minute, seconds = '00', half, zone = ''] = parts;
  const [day, month] = order === 'DayFirst' ? [+first!, +second!] : [+second!, +first!];
  if (new Date(Date.UTC(+year!, month - 1, day)).getUTCMonth() !== month - 1) return null;
  const date = `${year}-${padded(month)}-${padded(day)}`;
  if (hour === undefined) return date;
  const hours = half ? (+hour % 12) + (half.toUpperCase() === 'PM' ? 12 : 0) : +hour;
  return `${date}T${padded(hours)}:${minute}:${seconds.replace(',', '.')}${zone.toUpperCase()}`;
}
