import { LONGEST_CELL } from '@dataflow-host/pipeline';
import type { CellGrid } from './cell-grid';
import type { PlainRow } from './table';

const [LINE_FEED, RETURN, SPACE, QUOTE, MINUS, ZERO, NINE, BACKSLASH] = [10, 13, 32, 34, 45, 48, 57, 92];

/** What a byte is to the scan. `SPECIAL` is a quote, or what else JSON has to escape. */
const [ORDINARY, DELIMITER, LINE_END, SPECIAL] = [0, 1, 2, 3];

/**
 * Finds the cells of plain rows in bytes, several times faster than `RowSplitter` does in text. It stops at any
 * line that takes judgement, and leaves that to the splitter.
 */
export class RowScanner {
  /** The number of the next line. */
  line = 0;
  private readonly kinds = new Uint8Array(256).fill(SPECIAL, 0, SPACE);
  /** By a cell's position in the file, its place within a row of the grid, or -1. */
  private readonly places: Int32Array;

  /** @param delimiter A character of ASCII other than the space. */
  constructor(
    delimiter: string,
    private readonly plain: PlainRow,
  ) {
    const { kinds } = this;
    kinds[QUOTE] = kinds[BACKSLASH] = SPECIAL;
    kinds[LINE_FEED] = kinds[RETURN] = LINE_END;
    kinds[delimiter.charCodeAt(0)] = DELIMITER;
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
      const isBlank = this.kinds[bytes[at]!] === LINE_END;
      const end = isBlank ? at : this.row(grid, at, lines.length * width * 2);
      if (end < 0) break;
      if (!isBlank) lines.push(this.line);
      this.line++;
      at = end + (bytes[end] === RETURN && bytes[end + 1] === LINE_FEED ? 2 : 1);
    }
    return at;
  }

  /** Notes the cells from `first` on in the grid's bounds. Gives the end of the line, or -1. */
  private row(grid: CellGrid, from: number, first: number): number {
    const { source: bytes, bounds } = grid;
    const { kinds, places } = this;
    const { leastCells, mostCells, probe, shortestProbe, mayBeEmpty } = this.plain;
    for (let at = from, position = 0; position < mostCells; position++, at++) {
      while (bytes[at] === SPACE) at++;
      let start = at;
      let end: number;
      if (bytes[at] === QUOTE) {
        start = ++at;
        while (kinds[bytes[at]!]! <= DELIMITER && bytes[at]! >= SPACE) at++;
        if (bytes[at] !== QUOTE) return -1;
        end = at++;
        while (bytes[at] === SPACE) at++;
      } else {
        while (kinds[bytes[at]!] === ORDINARY) at++;
        for (end = at; end > start && bytes[end - 1] === SPACE;) end--;
      }

      const length = end - start;
      if (length > grid.longest) {
        if (length > LONGEST_CELL) return -1;
        grid.longest = length;
      }
      if (position >= leastCells ? length > 0 : length === 0 && !mayBeEmpty) return -1;
      if (position === probe) {
        const digit = bytes[bytes[start] === MINUS ? start + 1 : start]!;
        if (length < shortestProbe || digit < ZERO || digit > NINE) return -1;
      }
      const place = places[position]!;
      if (place >= 0) {
        bounds[first + place] = start;
        bounds[first + place + 1] = end;
      }
      const kind = kinds[bytes[at]!];
      if (kind !== DELIMITER) return kind === LINE_END && position + 1 >= leastCells ? at : -1;
    }
    return -1;
  }
}
