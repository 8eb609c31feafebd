import { CsvError, type Options, parse } from 'csv-parse/sync';
import { LINE_END, linesOf, LONGEST_ROW } from '../text/text-blocks';

export interface Row {
  /** Where the row begins, counted from 1. */
  readonly line: number;
  readonly cells: string[];
  /** The line has a quote that is never closed. Its one cell is the line as written. */
  readonly isBroken?: boolean;
}

export const BROKEN_ROW = 'has a quote that is not closed';

export const isBlank = (row: Row): boolean => row.cells.every((cell) => cell === '');

/**
 * Turns blocks of whole lines into rows, blank ones included. Cells outside quotes are trimmed. A stray
 * quote costs its own line only, where a parser left to itself would take the lines after it for one cell.
 */
export class RowSplitter {
  private readonly options: Options;
  private line = 1;
  /** The start of a row whose quote is still open. */
  private pending = '';
  private retryAtLength = 0;

  constructor(private readonly delimiter: string) {
    this.options = {
      delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      trim: true,
    };
  }

  split(block: string, isLast: boolean): Row[] {
    const rows: Row[] = [];
    let text = this.pending + block;
    if (isLast || text.length >= this.retryAtLength) {
      for (let before = Infinity; text !== '' && text.length < before;) {
        before = text.length;
        text = text.includes('"') ? this.takeQuoted(text, isLast, rows) : this.takePlain(text, rows);
      }
      // Waiting for twice the text keeps the work on a long cell linear.
      this.retryAtLength = text.length * 2;
    }
    this.pending = text;
    return rows;
  }

  /** Without quotes there is nothing to parse, and splitting is several times faster. */
  private takePlain(text: string, rows: Row[]): string {
    for (const line of linesOf(text)) {
      const cells = line.split(this.delimiter);
      for (let i = 0; i < cells.length; i++) cells[i] = cells[i]!.trim();
      rows.push({ line: this.line++, cells });
    }
    return '';
  }

  /** Takes rows up to and including the first irregular one, and returns the text that is left. */
  private takeQuoted(text: string, isLast: boolean, rows: Row[]): string {
    const firstLine = this.line;
    const parsed = tryParse(text, this.options);
    if (!(parsed instanceof CsvError)) {
      this.add(parsed, rows);
      return '';
    }
    const regularRows = parsed.records as number;
    if (regularRows > 0) this.add(parse(text, { ...this.options, to: regularRows }), rows);
    const rest = afterLines(text, this.line - firstLine);
    if (parsed.code === 'CSV_QUOTE_NOT_CLOSED' && !isLast && rest.length <= LONGEST_ROW) return rest;

    const after = afterLines(rest, 1);
    const line = rest.slice(0, rest.length - after.length).trimEnd();
    // A quote within a cell, as in 5" disk, is an ordinary character.
    const relaxed = tryParse(line, { ...this.options, relax_quotes: true, trim: false, ltrim: true });
    if (relaxed instanceof CsvError) rows.push({ line: this.line++, cells: [line], isBroken: true });
    else rows.push({ line: this.line++, cells: relaxed[0]!.map((cell) => cell.trim()) });
    return after;
  }

  private add(parsed: string[][], rows: Row[]): void {
    for (const cells of parsed) {
      rows.push({ line: this.line++, cells });
      for (const cell of cells) this.line += cell.match(LINE_END)?.length ?? 0;
    }
  }
}

function tryParse(text: string, options: Options): string[][] | CsvError {
  try {
    return parse(text, options);
  } catch (error) {
    if (error instanceof CsvError) return error;
    throw error;
  }
}

export function afterLines(text: string, count: number): string {
  const lineEnd = new RegExp(LINE_END);
  for (let i = 0; i < count; i++) if (!lineEnd.test(text)) return '';
  return text.slice(lineEnd.lastIndex);
}
