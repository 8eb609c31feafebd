import { LONGEST_CELL } from '@dataflow-host/pipeline';
import { Byte } from './byte';
import type { CellGrid } from './cell-grid';
import type { PlainRow } from './table';

enum Kind {
  Ordinary,
  Delimiter,
  LineEnd,
  /** A quote, or what else JSON has to escape. */
  Special,
}

/**
 * Finds the cells of plain rows in bytes, several times faster than `RowSplitter` does in text. It stops at any
 * line that takes judgement, and leaves that to the splitter.
 */
export class RowScanner {
  /** The number of the next line. */
  line = 0;
  private readonly kinds = new Uint8Array(256).fill(Kind.Special, 0, Byte.Space);
  /** By a cell's position in the file, its place within a row of the grid, or -1. */
  private readonly places: Int32Array;

  /** @param delimiter A character of ASCII other than the space and the backslash. */
  constructor(
    delimiter: string,
    private readonly plain: PlainRow,
  ) {
    const { kinds } = this;
    kinds[Byte.Quote] = kinds[Byte.Backslash] = Kind.Special;
    kinds[Byte.LineFeed] = kinds[Byte.Return] = Kind.LineEnd;
    kinds[delimiter.charCodeAt(0)] = Kind.Delimiter;
    this.places = new Int32Array(plain.mostCells).fill(-1);
    plain.positions.forEach((position, slot) => (this.places[position] = slot * 2));
  }

  /** Adds rows to the grid, and gives the start of the first line that is not plain. A line ends at `limit`. */
  scan(grid: CellGrid, from: number, limit: number): number {
    const { source: bytes, lines, width } = grid;
    let at = from;
    while (at < limit) {
      if ((lines.length + 1) * width * 2 > grid.bounds.length)
        grid.reserve(
          at > from ? Math.ceil((1.1 * (limit - at) * lines.length) / at) + (lines.length >> 3) : undefined,
        );
      const isBlank = this.kinds[bytes[at]!] === Kind.LineEnd;
      const end = isBlank ? at : this.row(grid, at, lines.length * width * 2);
      if (end < 0) break;
      if (!isBlank) lines.push(this.line);
      this.line++;
      at = end + (bytes[end] === Byte.Return && bytes[end + 1] === Byte.LineFeed ? 2 : 1);
    }
    return at;
  }

  /** Notes the cells from `first` on in the grid's bounds. Gives the end of the line, or -1. */
  private row(grid: CellGrid, from: number, first: number): number {
    const { source: bytes, bounds } = grid;
    const { kinds, places } = this;
    const { leastCells, mostCells, probe, fitsProbe, mayBeEmpty } = this.plain;
    for (let at = from, position = 0; position < mostCells; position++, at++) {
      while (bytes[at] === Byte.Space) at++;
      let start = at;
      let end: number;
      let hasEscapes: boolean;
      const isQuoted = bytes[at] === Byte.Quote;
      if (isQuoted) {
        start = ++at;
        while (kinds[bytes[at]!]! <= Kind.Delimiter && bytes[at]! >= Byte.Space) at++;
        hasEscapes = bytes[at] !== Byte.Quote || bytes[at + 1] === Byte.Quote;
        if (hasEscapes && (at = closingQuote(bytes, at)) < 0) return -1;
        end = at++;
        while (bytes[at] === Byte.Space) at++;
      } else {
        while (kinds[bytes[at]!] === Kind.Ordinary) at++;
        hasEscapes = bytes[at] === Byte.Backslash;
        if (hasEscapes) while (kinds[bytes[at]!] === Kind.Ordinary || bytes[at] === Byte.Backslash) at++;
        for (end = at; end > start && bytes[end - 1] === Byte.Space;) end--;
      }

      const length = end - start;
      if (length > grid.longest) {
        if (length > LONGEST_CELL) return -1;
        grid.longest = length;
      }
      if (position >= leastCells ? length > 0 : length === 0 && !mayBeEmpty) return -1;
      if (position === probe && (hasEscapes || !fitsProbe(bytes, start, end))) return -1;
      const place = places[position]!;
      if (place >= 0) {
        bounds[first + place] = start;
        bounds[first + place + 1] = hasEscapes && isQuoted ? grid.unquote(start, end) : end;
        if (hasEscapes) grid.needEscapes[place >> 1] = 1;
      }
      const kind = kinds[bytes[at]!];
      if (kind !== Kind.Delimiter) return kind === Kind.LineEnd && position + 1 >= leastCells ? at : -1;
    }
    return -1;
  }
}

/** Passes over doubled quotes. -1 if a line end or another control character comes first. */
function closingQuote(bytes: Buffer, from: number): number {
  for (let at = from; bytes[at]! >= Byte.Space; at++)
    if (bytes[at] === Byte.Quote && bytes[++at] !== Byte.Quote) return at - 1;
  return -1;
}
