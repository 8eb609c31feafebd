import type { Cells } from '@dataflow-host/pipeline';
import type { IsNull } from '../text/null-values';
import { type DateOrder, isoDate } from './cell-dates';
import { type DecimalMark, formOf, plainNumber } from './cell-forms';
import type { CellGrid } from './cell-grid';
import { looseName } from './header';
import { checkDateOrder, checkDecimalMark, ColumnSurvey, NotationSurvey } from './notation-survey';
import { quickFormOf } from './quick-form';
import type { Section } from './table-reader';
import type { Table } from './table';

export interface NotationSettings {
  readonly decimalSeparator?: DecimalMark;
  readonly dateOrder?: DateOrder;
  readonly textColumns?: readonly string[];
}

interface Rewrite {
  /** Of a column of numbers. */
  readonly mark?: DecimalMark;
  /** Gives a cell in the notation of a clean file, or null for a date that does not exist. */
  readonly of: (cell: string) => string | null;
}

export interface InvalidDate {
  readonly slot: number;
  readonly cell: string;
}

/** The start of a number with a comma, thousands marks or a typeset minus, or of a date that is not ISO. */
const LOCAL_NOTATION =
  /^−|^\+\d+\.\d{3}$|^[+-]?\d*(?:[,'’\s]\d|\.\d{3}[.,])|^\d\d?[./-]\d\d?[./-]\d\d|^\d\d?[ -][A-Za-z]+[ -]\d{4}|^\d{4}(?:[./]\d\d?[./]\d|-\d-\d|-\d\d-\d(?!\d)|-\d\d-\d\d[T ](?:24|.{8},|.*[AP]M$))/;
const [COMMA, POINT] = [44, 46];
const OR_KEEP_TEXT = "or list the column in 'textColumns'";

/**
 * Rewrites decimal commas, thousands marks and dates that are not ISO. What such a cell means can rest on
 * any other cell of the file, so the first one calls for a survey of all. A file without any is read once.
 */
export class CellRewriting {
  private readonly asText: ReadonlySet<string>;
  /** The columns in which a cell has shown that the point is the decimal mark. */
  private readonly withPoints = new Set<string>();
  /** By column name. Empty until the survey begins. */
  private readonly surveys = new Map<string, ColumnSurvey>();
  private lastSurveyedLine = 0;

  constructor(
    private readonly delimiter: string,
    private readonly settings: NotationSettings,
    private readonly isNull?: IsNull,
  ) {
    this.asText = new Set(settings.textColumns?.map(looseName));
  }

  needsSurveyFor({ table, grid }: Section): boolean {
    if (this.surveys.size > 0) return false;
    return this.columnsOf(table).some(([name, slot]) => this.needsSurveyOf(grid.cells(), name, slot));
  }

  /** Adds to the survey the rows that it has not seen. */
  observe({ table, grid }: Section): void {
    const { lines } = grid;
    if ((lines.at(-1) ?? 0) <= this.lastSurveyedLine) return;
    const first = lines.findIndex((line) => line > this.lastSurveyedLine);
    const cells = grid.cells();
    const { bytes, bounds } = cells;
    for (const [name, slot] of this.columnsOf(table)) {
      const survey = this.surveys.get(name) ?? new ColumnSurvey(name);
      this.surveys.set(name, survey);
      const formOfText = withLast(formOf);
      for (let row = first; row < lines.length; row++) {
        const place = cells.placeOf(row, slot);
        const form =
          quickFormOf(bytes, bounds[place]!, bounds[place + 1]!) ?? formOfText(cells.textAt(place)!);
        if (!survey.count(form)) survey.observe(cells.textAt(place) ?? '', lines[row]!, form);
      }
    }
    this.lastSurveyedLine = lines.at(-1)!;
  }

  /** Gives by row the dates that do not exist. Throws `DataError` if the file so far leaves a cell ambiguous. */
  rewrite(section: Section): Map<number, InvalidDate> {
    const invalid = new Map<number, InvalidDate>();
    if (this.surveys.size === 0) return invalid;
    // The file may have grown since the survey.
    this.observe(section);
    const file = new NotationSurvey([...this.surveys.values()]);
    const cells = section.grid.cells();
    for (const [name, slot] of this.columnsOf(section.table)) {
      const column = this.surveys.get(name);
      const rewrite =
        column?.kind === 'date' ? this.dateRewrite(column, file) : column && this.numberRewrite(column, file);
      if (rewrite) rewriteColumn(section.grid, cells, slot, rewrite, invalid, this.isNull);
    }
    return invalid;
  }

  private needsSurveyOf(cells: Cells, name: string, slot: number): boolean {
    const { bytes, bounds } = cells;
    let hasPoint = this.withPoints.has(name);
    let mayHaveThousands = false;
    // Once the point is known to be the mark, a plain decimal has nothing more to tell.
    const decimals = hasPoint ? cells.decimalsOf(slot) : undefined;
    for (let row = 0; row < cells.height; row++) {
      if (decimals && !Number.isNaN(decimals[row])) continue;
      const place = cells.placeOf(row, slot);
      const form = quickFormOf(bytes, bounds[place]!, bounds[place + 1]!);
      if (form === 'decimal point') hasPoint = true;
      else if (form === 'point or thousands') mayHaveThousands = true;
      else if (form === 'decimal comma' || form === 'comma or thousands') return true;
      else if (form === undefined && LOCAL_NOTATION.test(cells.textAt(place)!)) return true;
    }
    if (hasPoint) this.withPoints.add(name);
    return mayHaveThousands && !hasPoint;
  }

  private dateRewrite(column: ColumnSurvey, file: NotationSurvey): Rewrite {
    const { dateOrder } = this.settings;
    if (dateOrder) checkDateOrder(column, dateOrder);
    const advice = `Set 'dateOrder' to DayFirst, MonthFirst or YearFirst, ${OR_KEEP_TEXT}`;
    const order = dateOrder ?? file.dateOrder(column, advice);
    const of = (cell: string): string | null => {
      const date = isoDate(cell, order);
      return date === undefined ? cell : date;
    };
    return { of: withLast(of) };
  }

  private numberRewrite(column: ColumnSurvey, file: NotationSurvey): Rewrite | undefined {
    // Whole numbers alone, such as 030 123 or 10.100.200.1, may as well be ids.
    const hasMarks = column.first(
      'decimal point',
      'decimal comma',
      'point or thousands',
      'comma or thousands',
    );
    if (column.kind !== 'number' || !hasMarks) return undefined;
    const { decimalSeparator } = this.settings;
    if (decimalSeparator) checkDecimalMark(column, decimalSeparator);
    const mark = decimalSeparator ?? this.decimalMark(column, file);
    return mark && { mark, of: (cell) => plainNumber(cell, mark) ?? cell };
  }

  private decimalMark(column: ColumnSurvey, file: NotationSurvey): DecimalMark | undefined {
    const advice = `Set 'decimalSeparator' to '.' or ',', ${OR_KEEP_TEXT}`;
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    const mark = file.decimalMark(column, this.delimiter !== ';', advice);
    const isPair =
      this.delimiter === ',' && file.uses('.') && !column.first('point or thousands', 'comma or thousands');
    // In a file of commas and decimal points, "1,2" is more likely two things than one number.
    return mark === ',' && isPair ? undefined : mark;
  }

  private columnsOf({ columns }: Table): [name: string, slot: number][] {
    return columns.flatMap(({ name }, slot) => (this.asText.has(looseName(name)) ? [] : [[name, slot]]));
  }
}

/** @param cells The grid before any column was rewritten. */
function rewriteColumn(
  grid: CellGrid,
  cells: Cells,
  slot: number,
  { mark, of }: Rewrite,
  invalid: Map<number, InvalidDate>,
  isNull?: IsNull,
): void {
  const { bytes, bounds } = cells;
  for (let row = 0; row < grid.lines.length; row++) {
    const place = cells.placeOf(row, slot);
    const form = quickFormOf(bytes, bounds[place]!, bounds[place + 1]!);
    if (mark === ',' && (form === 'decimal comma' || form === 'comma or thousands')) {
      let at = bounds[place]!;
      while (bytes[at] !== COMMA) at++;
      grid.own()[at] = POINT;
    } else if (form === undefined || form === (mark === ',' ? 'point or thousands' : 'comma or thousands')) {
      const cell = cells.textAt(place)!;
      const rewritten = of(cell);
      if (rewritten === null) invalid.set(row, invalid.get(row) ?? { slot, cell });
      else if (rewritten !== cell) grid.set(place, isNull?.(rewritten) ? null : rewritten);
    }
  }
}

/** Rows of several series follow each other with the same time, so the last answer is often the next. */
function withLast<T>(compute: (cell: string) => T): (cell: string) => T {
  let last: [cell: string, answer: T] | undefined;
  return (cell) => (last?.[0] === cell ? last : (last = [cell, compute(cell)]))[1];
}
