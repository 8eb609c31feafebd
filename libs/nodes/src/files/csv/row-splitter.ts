import { LINE_END, LONGEST_ROW } from '../text/text-blocks';

export interface Row {
  /** Where the row begins, counted from 1. */
  readonly line: number;
  readonly cells: string[];
  /** The line has a quote that is never closed. Its one cell is the line as written. */
  readonly isBroken?: boolean;
}

export const BROKEN_ROW = 'has a quote that is not closed';

const [LINE_FEED, RETURN, SPACE, QUOTE, LAST_ASCII] = [10, 13, 32, 34, 126];

export function isBlank({ cells }: Row): boolean {
  return cells[0] === '' && cells.every((cell) => cell === '');
}

/**
 * Turns blocks of whole lines into rows, blank ones included. Cells outside quotes are trimmed. A stray
 * quote costs its own line only, where a CSV library would take the lines after it for one cell.
 */
export class RowSplitter {
  /** The start of a row whose quote is still open. */
  pending = '';
  /** The number of the next line. */
  line = 1;
  private text = '';
  private at = 0;
  /** How many cells the last row had. */
  private width = 1;
  // The next of each, or the end of the text. Each is searched for only once it is passed, so the work is linear.
  private nextDelimiter = -1;
  private nextFeed = -1;
  private nextReturn = -1;
  private nextQuote = -1;
  /** A row that spanned lines up to here proved broken, so those lines are each taken by themselves. */
  private brokenUpTo = 0;

  constructor(private readonly delimiter: string) {}

  split(block: string, isLast: boolean): Row[] {
    const rows: Row[] = [];
    const text = (this.text = this.pending + block);
    this.brokenUpTo = 0;
    this.moveTo(0);
    while (this.at < text.length) {
      const end = this.endOfLine(this.at);
      if (this.nextQuote < this.at) this.nextQuote = this.find('"', this.at);
      const row = this.nextQuote >= end ? this.plainRow(end) : this.quotedRow(end, isLast);
      if (!row) break;
      rows.push(row);
    }
    this.pending = text.slice(this.at);
    this.text = '';
    return rows;
  }

  private plainRow(end: number): Row {
    const cells = new Array<string>(this.width);
    let count = 0;
    for (let at = this.at; ; at += this.delimiter.length) {
      const stop = this.endOfCell(at, end);
      cells[count++] = this.trimmed(at, stop);
      if ((at = stop) === end) break;
    }
    if (count !== this.width) cells.length = this.width = count;
    return this.finish(cells, end);
  }

  /** Undefined if a quote is open at the end of the text, and more may follow. */
  private quotedRow(firstEnd: number, isLast: boolean): Row | undefined {
    const { text, at: start } = this;
    const cells: string[] = [];
    let end = firstEnd;
    for (let at = start; ; at += this.delimiter.length) {
      let stop = this.endOfCell(at, end);
      const open = text.charCodeAt(at) === QUOTE ? at : this.quoteAfterBlanks(at, stop);
      if (open < 0) cells.push(this.trimmed(at, stop));
      else {
        const close = this.closingQuote(open, start < this.brokenUpTo ? end : text.length);
        if (close < 0 && start < this.brokenUpTo) return this.brokenRow(firstEnd, 0);
        if (close < 0 && !isLast && text.length - start <= LONGEST_ROW) return undefined;
        if (close < 0) return this.brokenRow(firstEnd, text.length);
        const spansLines = close > end;
        end = this.endOfLine(close);
        stop = this.endOfCell(close + 1, end);
        if (stop === close + 1 || this.trimmed(close + 1, stop) === '')
          cells.push(this.unquoted(open, close));
        else if (spansLines) return this.brokenRow(firstEnd, this.startOfLine(close));
        // Quotes around a part of a cell, as in "Big" Joe, are ordinary characters.
        else cells.push(this.trimmed(open, stop));
      }
      if ((at = stop) === end) break;
    }
    const row = this.finish(cells, end);
    if (end > firstEnd) this.line += text.slice(start, end).match(LINE_END)!.length;
    return row;
  }

  private quoteAfterBlanks(start: number, stop: number): number {
    const first = this.text.charCodeAt(start);
    if (first > SPACE && first <= LAST_ASCII) return -1;
    const rest = this.text.slice(start, stop).trimStart();
    return rest[0] === '"' ? stop - rest.length : -1;
  }

  private closingQuote(open: number, limit: number): number {
    const { text } = this;
    let close = text.indexOf('"', open + 1);
    while (close >= 0 && close < limit && text.charCodeAt(close + 1) === QUOTE)
      close = text.indexOf('"', close + 2);
    return close < limit ? close : -1;
  }

  private unquoted(open: number, close: number): string {
    const cell = this.text.slice(open + 1, close);
    return cell.includes('"') ? cell.replaceAll('""', '"') : cell;
  }

  private brokenRow(end: number, brokenUpTo: number): Row {
    this.brokenUpTo = Math.max(this.brokenUpTo, brokenUpTo);
    const row = { ...this.finish([this.text.slice(this.at, end).trimEnd()], end), isBroken: true };
    if (brokenUpTo > 0) this.moveTo(this.at);
    return row;
  }

  private finish(cells: string[], end: number): Row {
    const { text } = this;
    this.at = end + (text.charCodeAt(end) === RETURN && text.charCodeAt(end + 1) === LINE_FEED ? 2 : 1);
    return { line: this.line++, cells };
  }

  private moveTo(at: number): void {
    this.at = at;
    this.nextDelimiter = this.nextFeed = this.nextReturn = this.nextQuote = -1;
  }

  private endOfCell(at: number, endOfLine: number): number {
    if (this.nextDelimiter < at) this.nextDelimiter = this.find(this.delimiter, at);
    return Math.min(this.nextDelimiter, endOfLine);
  }

  private startOfLine(at: number): number {
    while (at > 0 && !'\r\n'.includes(this.text[at - 1]!)) at--;
    return at;
  }

  private endOfLine(at: number): number {
    if (this.nextFeed < at) this.nextFeed = this.find('\n', at);
    if (this.nextReturn < at) this.nextReturn = this.find('\r', at);
    return Math.min(this.nextFeed, this.nextReturn);
  }

  private find(char: string, from: number): number {
    const at = this.text.indexOf(char, from);
    return at < 0 ? this.text.length : at;
  }

  private trimmed(start: number, stop: number): string {
    if (start === stop) return '';
    const { text } = this;
    const first = text.charCodeAt(start);
    const last = text.charCodeAt(stop - 1);
    const cell = text.slice(start, stop);
    return first > SPACE && first <= LAST_ASCII && last > SPACE && last <= LAST_ASCII ? cell : cell.trim();
  }
}
