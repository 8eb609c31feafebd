import type { IsNull } from '../text/null-values';
import { type DateOrder, isoDate } from './cell-dates';
import { type DecimalMark, plainNumber, simpleNumberForm } from './cell-forms';
import { looseName } from './header';
import { checkDateOrder, checkDecimalMark, ColumnSurvey, NotationSurvey } from './notation-survey';
import type { Section } from './table-reader';
import type { Column, Table } from './table';

export interface NotationSettings {
  readonly decimalSeparator?: DecimalMark;
  readonly dateOrder?: DateOrder;
  readonly textColumns?: readonly string[];
}

/** Gives a cell in the notation of a clean file, or null for a date that does not exist. */
export type Rewrite = (cell: string) => string | null;

/** The start of a number with a comma, thousands marks or a typeset minus, or of a date that is not ISO. */
const LOCAL_NOTATION =
  /^−|^\+\d+\.\d{3}$|^[+-]?\d*(?:[,'’\s]\d|\.\d{3}[.,])|^\d\d?[./-]\d\d?[./-]\d\d|^\d{4}(?:[./]\d\d?[./]\d|-\d-\d|-\d\d-\d(?!\d)|-\d\d-\d\d[T ]24)/;
const [FIRST_LETTER, TYPESET_MINUS] = [65, 0x2212];
const OR_KEEP_TEXT = "or list the column in 'textColumns'";

/**
 * Rewrites decimal commas, thousands marks and dates that are not ISO. What such a cell means can rest on
 * any other cell of the file, so the first one calls for a survey of all. A file without any is read once.
 */
export class CellRewriting {
  private readonly asText: ReadonlySet<string>;
  /** The columns in which a cell has shown that the point is the decimal mark. */
  private readonly withPoints = new Set<string>();
  /** By column name. Present once the survey has begun. */
  private surveys?: Map<string, ColumnSurvey>;
  private lastSurveyedLine = 0;

  constructor(
    private readonly delimiter: string,
    private readonly settings: NotationSettings,
    private readonly isNull?: IsNull,
  ) {
    this.asText = new Set(settings.textColumns?.map(looseName));
  }

  needsSurveyFor({ table, rows }: Section): boolean {
    if (this.surveys) return false;
    return this.columnsOf(table).some(({ name, position }) => {
      let [hasPoint, mayHaveThousands, last] = [false, false, ''];
      for (let i = 0; i < rows.length; i++) {
        const cell = rows[i]!.cells[position] ?? '';
        const first = cell.charCodeAt(0);
        if (first >= FIRST_LETTER && first !== TYPESET_MINUS) continue;
        const form = simpleNumberForm(cell);
        if (form === 'decimal point') hasPoint = true;
        else if (form === 'point or thousands') mayHaveThousands = true;
        else if (form !== 'whole' && cell !== last && LOCAL_NOTATION.test((last = cell))) return true;
      }
      if (hasPoint) this.withPoints.add(name);
      return mayHaveThousands && !this.withPoints.has(name);
    });
  }

  async survey(blocks: AsyncIterable<readonly Section[]>): Promise<void> {
    this.surveys = new Map();
    for await (const sections of blocks) for (const section of sections) this.observe(section);
  }

  /** By the column's place in a record. Throws `DataError` if the file so far leaves a cell ambiguous. */
  rewritesFor(section: Section): (Rewrite | undefined)[] | undefined {
    const { surveys } = this;
    if (!surveys) return undefined;
    // The file may have grown since the survey.
    this.observe(section);
    const file = new NotationSurvey([...surveys.values()]);
    return section.table.columns.map(({ name }) => {
      const column = surveys.get(name);
      return (
        column && (column.kind === 'date' ? this.dateRewrite(column, file) : this.numberRewrite(column, file))
      );
    });
  }

  private dateRewrite(column: ColumnSurvey, file: NotationSurvey): Rewrite {
    const { dateOrder } = this.settings;
    if (dateOrder) checkDateOrder(column, dateOrder);
    const advice = `Set 'dateOrder' to DayFirst, MonthFirst or YearFirst, ${OR_KEEP_TEXT}`;
    const order = dateOrder ?? file.dateOrder(column, advice);
    // Rows of several series follow each other with the same time.
    let [last, rewritten]: [string, string | null] = ['', ''];
    return (cell) => {
      if (cell === last) return rewritten;
      const date = isoDate((last = cell), order);
      return (rewritten = date === undefined ? cell : date);
    };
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

  private columnsOf(table: Table): Column[] {
    return table.columns.filter(({ name }) => this.asText.size === 0 || !this.asText.has(looseName(name)));
  }

  private observe({ table, rows, faults }: Section): void {
    const { isNull, lastSurveyedLine } = this;
    if (rows.length === 0 || rows.at(-1)!.line <= lastSurveyedLine) return;
    const regular = rows.filter((row) => row.line > lastSurveyedLine && !faults.has(row));
    for (const { name, position } of this.columnsOf(table)) {
      const survey = this.surveys!.get(name) ?? new ColumnSurvey(name);
      this.surveys!.set(name, survey);
      for (const { cells, line } of regular)
        if (!isNull?.(cells[position]!)) survey.observe(cells[position]!, line);
    }
    this.lastSurveyedLine = rows.at(-1)!.line;
  }
}
