import { DataError } from '@dataflow-host/pipeline';
import { DATE_ORDERS, type DateOrder, isoDate } from './cell-dates';
import { type CellForm, type CellKind, type DecimalMark, FORM_OF_ORDER, formOf, kindOf } from './cell-forms';

/** Fewer cells than this share say nothing about their column. */
const STRAY_SHARE = 0.05;
const MOST_MARKERS = 20;

interface Sighting {
  readonly line: number;
  readonly cell: string;
  count: number;
}

/** The spellings seen in one column. */
export class ColumnSurvey {
  private readonly seen = new Map<CellForm, Sighting>();
  /** A few words that repeat, such as `offline`, stand in for values and make no text column. */
  private readonly markers = new Set<string>();

  constructor(readonly name: string) {}

  /** Counts one more cell of `form` without a look at it. False if `observe` must see it. */
  count(form: CellForm): boolean {
    const sighting = form === 'text' && this.markers.size <= MOST_MARKERS ? undefined : this.seen.get(form);
    if (sighting) sighting.count++;
    return sighting !== undefined;
  }

  observe(cell: string, line: number, form = formOf(cell)): void {
    if (form === 'text' && this.markers.size <= MOST_MARKERS) this.markers.add(cell);
    const sighting = this.seen.get(form);
    if (sighting) sighting.count++;
    else this.seen.set(form, { line, cell, count: 1 });
  }

  /** What at least half of the filled cells are, where a word that repeats counts once. */
  get kind(): CellKind {
    const { text, number, date } = this.counts();
    if (text + number + date === 0) return 'missing';
    const hasMarkers = this.markers.size <= MOST_MARKERS && number + date > text * STRAY_SHARE;
    const words = hasMarkers ? this.markers.size : text;
    if (date > 0 && date >= words + number) return 'date';
    return number > 0 && number >= words + date ? 'number' : 'text';
  }

  get holdsLists(): boolean {
    return (this.seen.get('list')?.count ?? 0) > this.counts().number * STRAY_SHARE;
  }

  first(...forms: CellForm[]): Sighting | undefined {
    return forms.map((form) => this.seen.get(form)).find(Boolean);
  }

  private counts(): Record<CellKind, number> {
    const counts = { missing: 0, text: 0, number: 0, date: 0 };
    for (const [form, { count }] of this.seen) counts[kindOf(form)] += count;
    return counts;
  }
}

/** Decides how each column writes numbers and dates: by its own cells, else by those of the other columns. */
export class NotationSurvey {
  private readonly marks: Set<DecimalMark>;
  private readonly orders: Set<DateOrder>;

  constructor(columns: readonly ColumnSurvey[]) {
    this.marks = new Set(columns.filter(({ kind }) => kind === 'number').flatMap(marksIn));
    this.orders = new Set(columns.filter(({ kind }) => kind === 'date').flatMap(ordersIn));
  }

  uses(mark: DecimalMark): boolean {
    return this.marks.has(mark);
  }

  /**
   * Undefined if no cell depends on it. Throws, ending with `advice`, if one does and nothing decides it.
   * @param isPointUsual `1.234` has a decimal point unless the file shows a decimal comma.
   */
  decimalMark(column: ColumnSurvey, isPointUsual: boolean, advice: string): DecimalMark | undefined {
    const own = marksIn(column);
    const doubtful = column.first('comma or thousands', 'point or thousands');
    if (!doubtful) return own.at(-1);
    // One mistyped 1,22 must not turn 1.225 into thousands in a file that has decimal points.
    const asThousands = column.first(own[0] === ',' ? 'point or thousands' : 'comma or thousands');
    if (own.length === 1 && !(asThousands && this.marks.size > 1)) return own[0];
    if (own.length === 0 && !column.holdsLists) {
      if (this.marks.size === 1) return [...this.marks][0];
      if (this.marks.size === 0 && isPointUsual && !column.first('comma or thousands')) return '.';
    }
    throw ambiguous(column, doubtful, `could have a decimal mark or a thousands mark. ${advice}`);
  }

  /** Throws, ending with `advice`, if a cell depends on the order and nothing decides it. */
  dateOrder(column: ColumnSurvey, advice: string): DateOrder {
    const own = ordersIn(column);
    if (own.length === 1) return own[0]!;
    const shortYear = column.first('any first', 'year first');
    if (shortYear) throw ambiguous(column, shortYear, `could have the day, month or year first. ${advice}`);
    const doubtful = column.first('either first', 'month first');
    if (!doubtful) return 'DayFirst';
    if (this.orders.size === 1) return [...this.orders][0]!;
    const dayFirst = column.first('day first');
    const conflict = dayFirst && `is among dates in both orders, such as '${dayFirst.cell}'`;
    throw ambiguous(column, doubtful, `${conflict ?? 'could have the day or the month first'}. ${advice}`);
  }
}

/** Throws if the column shows another order only: the dates that fit both would be misread. */
export function checkDateOrder(column: ColumnSurvey, order: DateOrder): void {
  const shown = ordersIn(column);
  const contrary = column.first(...shown.map((other) => FORM_OF_ORDER[other]));
  if (contrary && !shown.includes(order) && isoDate(contrary.cell, order) === null)
    throw ambiguous(
      column,
      contrary,
      `is no date with 'dateOrder: ${order}', and none in its column shows that order`,
    );
}

/** Throws if the column shows the other mark only, and has cells that would be misread. */
export function checkDecimalMark(column: ColumnSurvey, mark: DecimalMark): void {
  const contrary = column.first(mark === '.' ? 'decimal comma' : 'decimal point');
  if (contrary && !marksIn(column).includes(mark) && column.first('point or thousands', 'comma or thousands'))
    throw ambiguous(column, contrary, `contradicts 'decimalSeparator: "${mark}"'`);
}

function marksIn(column: ColumnSurvey): DecimalMark[] {
  if (column.holdsLists) return [];
  const hasPoint =
    column.first('decimal point') ?? (column.first('thousands commas') && column.first('comma or thousands'));
  const hasComma =
    column.first('decimal comma') ?? (column.first('thousands points') && column.first('point or thousands'));
  const marks: DecimalMark[] = hasPoint ? ['.'] : [];
  return hasComma ? [...marks, ','] : marks;
}

function ordersIn(column: ColumnSurvey): DateOrder[] {
  return DATE_ORDERS.filter((order) => column.first(FORM_OF_ORDER[order]));
}

function ambiguous(column: ColumnSurvey, { line, cell }: Sighting, why: string): DataError {
  return new DataError('CSV_AMBIGUOUS', `Line ${line}, column '${column.name}': '${cell}' ${why}`);
}
