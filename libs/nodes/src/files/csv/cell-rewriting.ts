import { type DateOrder, type DecimalMark, isoDate, plainNumber } from './cell-forms';
import { looseName } from './header';
import { ColumnSurvey, NotationSurvey } from './notation-survey';
import type { Row } from './row-splitter';
import type { Column } from './table';

export interface NotationSettings {
  readonly decimalSeparator?: DecimalMark;
  readonly dateOrder?: DateOrder;
  readonly textColumns?: readonly string[];
}

/** Gives a cell in the notation of a clean file, or null for a date that does not exist. */
type Rewrite = (cell: string) => string | null;

/** The start of a number with a comma, thousands marks or a typeset minus, or of a date with the year last. */
const LOCAL_NOTATION = /^−|^[+-]?\d*(?:[,'’\s]\d|\.\d{3}[.,])|^\d\d?[./-]\d\d?[./-]\d{4}/;
const POINT_OR_THOUSANDS = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
const OR_KEEP_TEXT = "or list the column in 'textColumns'";

/**
 * Rewrites decimal commas, thousands marks and dates with the year last. What such a cell means can rest on
 * any other cell of the file, so the first one calls for a survey of all. A file without any is read once.
 */
export class CellRewriting {
  private readonly columns: (Column & { readonly slot: number; showsPoints: boolean })[];
  /** By the column's place in a record. Present after the survey. */
  rewrites?: (Rewrite | undefined)[];

  constructor(
    columns: readonly Column[],
    private readonly delimiter: string,
    private readonly settings: NotationSettings,
    firstRows: readonly Row[],
  ) {
    const asText = new Set(settings.textColumns?.map(looseName));
    this.columns = columns
      .map((column, slot) => ({ ...column, slot, showsPoints: false }))
      .filter(({ name }) => !asText.has(looseName(name)));
    const surveys = this.newSurveys();
    this.observe(firstRows, surveys);
    this.columns.forEach((column, i) => (column.showsPoints = !!surveys[i]!.first('decimal point')));
  }

  needsSurveyFor(rows: readonly Row[]): boolean {
    if (this.rewrites) return false;
    return this.columns.some(({ position, showsPoints }) =>
      rows.some(({ cells }) => {
        const cell = cells[position] ?? '';
        return LOCAL_NOTATION.test(cell) || (!showsPoints && POINT_OR_THOUSANDS.test(cell));
      }),
    );
  }

  /** Throws `DataError` if the whole file leaves a cell ambiguous. */
  async survey(blocks: AsyncIterable<readonly Row[]>): Promise<void> {
    const surveys = this.newSurveys();
    for await (const rows of blocks) this.observe(rows, surveys);
    const file = new NotationSurvey(surveys);
    const rewrites: (Rewrite | undefined)[] = [];
    this.columns.forEach(({ slot }, i) => (rewrites[slot] = this.rewriteFor(surveys[i]!, file)));
    this.rewrites = rewrites;
  }

  private rewriteFor(column: ColumnSurvey, file: NotationSurvey): Rewrite | undefined {
    const { decimalSeparator, dateOrder } = this.settings;
    if (column.kind === 'date') {
      const order =
        dateOrder ?? file.dateOrder(column, `Set 'dateOrder' to DayFirst or MonthFirst, ${OR_KEEP_TEXT}`);
      return (cell) => {
        const date = isoDate(cell, order);
        return date === undefined ? cell : date;
      };
    }
    // Whole numbers alone, such as 030 123 or 10.100.200.1, may as well be ids.
    const hasMarks = column.first(
      'decimal point',
      'decimal comma',
      'point or thousands',
      'comma or thousands',
    );
    if (column.kind !== 'number' || !hasMarks) return undefined;
    const mark = decimalSeparator ?? this.decimalMark(column, file);
    return mark && ((cell) => plainNumber(cell, mark) ?? cell);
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

  private newSurveys(): ColumnSurvey[] {
    return this.columns.map(({ name }) => new ColumnSurvey(name));
  }

  private observe(rows: readonly Row[], surveys: ColumnSurvey[]): void {
    this.columns.forEach(({ position }, i) => {
      for (const { cells, line } of rows) surveys[i]!.observe(cells[position] ?? '', line);
    });
  }
}
