import { dateParts, ISO_DATE, possibleOrders } from './cell-dates';

export type DecimalMark = '.' | ',';

/** What a cell's spelling says about its column. */
export type CellForm =
  | 'missing'
  | 'text'
  /** `1,2,3`: the commas of this column are no decimal marks. */
  | 'list'
  /** Says nothing about the decimal mark: `12`, `1 234`. */
  | 'whole'
  /** `1.234.567`, which may also be an id. */
  | 'thousands points'
  /** `1,234,567` */
  | 'thousands commas'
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
  | 'year first'
  /** `03/04/2026` */
  | 'either first'
  /** `11.03.26`, which loggers write in each of the three orders. */
  | 'any first';

const MISSING = /^(?:|-+|\?|n\/?a|nan|null|none|#[a-z].*[!?a])$/i;
/** Meters pad with zeros, as in `0012,5`. Without a fraction, that is an id. */
const NUMBER = {
  '.': /^[+−-]?(?:0|[1-9]\d*|[1-9]\d{0,2}([,'’\s])\d{3}(?:\1\d{3})*(?!e)|[1-9]\d?(?:,\d\d)+,\d{3}|(?=\.))(?:\.\d+)?(?:e[+-]?\d+)?$/i,
  ',': /^[+−-]?(?:0|[1-9]\d*|[1-9]\d{0,2}([.'’\s])\d{3}(?:\1\d{3})*(?!e)|(?:0\d+)?(?=,))(?:,\d+)?(?:e[+-]?\d+)?$/i,
};
const GROUP_MARKS = { '.': /[,'’\s]/g, ',': /[.'’\s]/g };
export const FORM_OF_ORDER = {
  DayFirst: 'day first',
  MonthFirst: 'month first',
  YearFirst: 'year first',
} as const;

export function formOf(cell: string): CellForm {
  if (ISO_DATE.test(cell)) return 'plain date';
  if (MISSING.test(cell)) return 'missing';
  const [withPoint, withComma] = [NUMBER['.'].test(cell), NUMBER[','].test(cell)];
  if (withPoint && withComma) {
    if (cell.includes('.')) return 'point or thousands';
    return cell.includes(',') ? 'comma or thousands' : 'whole';
  }
  if (withPoint) return cell.includes('.') ? 'decimal point' : 'thousands commas';
  if (withComma) return cell.includes(',') ? 'decimal comma' : 'thousands points';
  const date = dateParts(cell);
  if (date) return dateForm(date);
  return /^\d+,\d+,[\d,]+$/.test(cell) ? 'list' : 'text';
}

function dateForm(parts: RegExpExecArray): CellForm {
  if (parts[1]!.length === 4) return +parts[3]! <= 12 && /^(?:19|20)/.test(parts[1]!) ? 'plain date' : 'text';
  if (parts[4]!.length === 2) {
    const [order, other] = possibleOrders(parts);
    if (other) return 'any first';
    return order ? FORM_OF_ORDER[order] : 'text';
  }
  const [first, separator, second] = [+parts[1]!, parts[2], +parts[3]!];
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
