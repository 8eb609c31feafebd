import { codeAt, type Json } from '@dataflow-host/pipeline';
import { inputText } from './value-input';

const [TAB, LINE_FEED, SPACE, BACKSLASH, LAST_ASCII] = [0x09, 0x0a, 0x20, 0x5c, 0x7f];
const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };
const MOST_BYTES_PER_CHARACTER = 3;
const FIRST_BYTES = 32 * 1024;

/** Rows in the text format of `COPY`. Cells are copied by hand, which makes far less garbage than joining them. */
export class CopyData {
  private data = Buffer.allocUnsafe(FIRST_BYTES);
  private length = 0;

  /** The rows since the last call. The next row overwrites them. */
  take(): Buffer {
    const bytes = this.data.subarray(0, this.length);
    this.length = 0;
    return bytes;
  }

  add(row: readonly Json[]): void {
    let { data, length: at } = this;
    for (const value of row) {
      const text = value === null ? '\\N' : inputText(value);
      const needed = at + text.length * MOST_BYTES_PER_CHARACTER + 1;
      if (needed > data.length)
        data = this.data = Buffer.concat([data.subarray(0, at)], Math.max(needed, data.length * 2));
      at = value === null ? at + data.write(text, at) : writeCell(text, data, at);
      data[at++] = TAB;
    }
    data[at - 1] = LINE_FEED;
    this.length = at;
  }
}

/** Gives the place after the cell. */
function writeCell(text: string, data: Buffer, start: number): number {
  const { length } = text;
  for (let i = 0; i < length; i++) {
    const char = codeAt(text, i);
    if (char < SPACE || char === BACKSLASH || char > LAST_ASCII)
      return (
        start +
        data.write(
          text.replace(/[\\\t\n\r]/g, (special) => ESCAPES[special]!),
          start,
        )
      );
    data[start + i] = char;
  }
  return start + length;
}
