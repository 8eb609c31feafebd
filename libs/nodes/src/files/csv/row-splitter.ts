import { CsvError, type Options, parse } from 'csv-parse/sync';
import { LINE_END, linesOf, LONGEST_ROW } from '../text/text-blocks';

export interface Row {
  /** Where the row begins, counted from 1. */
  readonly line: number;
  readonly cells: string[];
  /** The line has a quote that is never closed. Its one cell is the line as written. */
  readonly isBroken?: boolean;
}

const SMALLEST_WINDOW = 128;
const USUAL_WINDOW = 64 * 1024;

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
  /**
   * How much text is parsed at once. It shrinks after an irregular row and doubles while a quote stays open,
   * which keeps the work linear in both cases.
   */
  private window = USUAL_WINDOW;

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
    const isWaiting = this.pending !== '' && !isLast && text.length < this.window;
    while (text !== '' && !isWaiting) {
      const after = afterLines(text.slice(this.window), 1);
      const piece = text.slice(0, text.length - after.length);
      const isOpenEnded = after !== '' || !isLast;
      const rest = piece.includes('"')
        ? this.takeQuoted(piece, isOpenEnded, rows)
        : this.takePlain(piece, rows);
      text = text.slice(piece.length - rest.length);
      if (after === '' && rest.length === piece.length) break;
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
    this.widen();
    return '';
  }

  /** Takes rows up to and including the first irregular one, and returns the text that is left. */
  private takeQuoted(text: string, isOpenEnded: boolean, rows: Row[]): string {
    const firstLine = this.line;
    const parsed = tryParse(text, this.options);
    if (!(parsed instanceof CsvError)) {
      this.add(parsed, rows);
      this.widen();
      return '';
    }
    const regularRows = parsed.records as number;
    if (regularRows > 0) this.add(parse(text, { ...this.options, to: regularRows }), rows);
    const rest = afterLines(text, this.line - firstLine);
    if (parsed.code === 'CSV_QUOTE_NOT_CLOSED' && isOpenEnded && rest.length <= LONGEST_ROW) {
      this.window = rest.length * 2;
      return rest;
    }

    this.window = SMALLEST_WINDOW;
    const after = afterLines(rest, 1);
    const line = rest.slice(0, rest.length - after.length).trimEnd();
    // A quote within a cell, as in 5" disk, is an ordinary character.
    const relaxed = tryParse(line, { ...this.options, relax_quotes: true, trim: false, ltrim: true });
    if (relaxed instanceof CsvError) rows.push({ line: this.line++, cells: [line], isBroken: true });
    else rows.push({ line: this.line++, cells: relaxed[0]!.map((cell) => cell.trim()) });
    return after;
  }

  private widen(): void {
    this.window = Math.min(this.window * 2, USUAL_WINDOW);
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
