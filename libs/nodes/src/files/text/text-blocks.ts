import { DataError } from '@dataflow-host/pipeline';
import iconv from 'iconv-lite';

/** In bytes, or characters once decoded. It bounds the memory that a file without line ends can take. */
export const LONGEST_ROW = 4 * 1024 * 1024;
/** Small enough that a block's rows are garbage before the collector has to move them. */
const BLOCK_BYTES = 64 * 1024;
const [LINE_FEED, RETURN] = [10, 13];

export const LINE_END = /\r\n|\n|\r/g;

export interface TextBlock {
  /** Whole lines. */
  readonly text: string;
  /** What `text` was decoded from. */
  readonly bytes: Buffer;
  /** The file has no further line for now. */
  readonly isAtEnd: boolean;
  /** Nor will it get one, so a last line counts without a line end. */
  readonly isLast: boolean;
}

/**
 * Decodes a file in blocks, so that what follows costs a promise per block and none per line. It cuts the
 * bytes rather than the text, which tells where in the file each block ends.
 */
export class LineDecoder {
  /** The bytes of one line feed: 2 in UTF-16. */
  private readonly unit: number;
  private isAtStart = true;
  private isAfterReturn = false;

  constructor(private encoding: string) {
    this.unit = iconv.encode('\n', encoding, { addBOM: false }).length;
  }

  /**
   * @param chunks What follows the bytes of the last block.
   * @param isFinished Otherwise a last line without a line end is left for the next call.
   */
  async *blocks(chunks: AsyncIterable<Buffer>, isFinished: boolean): AsyncGenerator<TextBlock> {
    let rest: Buffer = Buffer.alloc(0);
    for await (const chunk of chunks) {
      rest = Buffer.concat([rest, chunk]);
      for (let end; (end = this.endOfBlock(rest)) > 0; rest = rest.subarray(end))
        yield this.block(rest.subarray(0, end), false, false);
      if (rest.length > BLOCK_BYTES + LONGEST_ROW * this.unit) {
        throw new DataError('LINE_TOO_LONG', `A line is longer than the limit of ${LONGEST_ROW} bytes`);
      }
    }
    let end = isFinished ? rest.length : rest.length - (rest.length % this.unit);
    while (!isFinished && end > 0 && !this.isLineEnd(rest, end - this.unit)) end -= this.unit;
    yield this.block(rest.subarray(0, end), true, isFinished);
  }

  endsLine(bytes: Buffer): boolean {
    return bytes.length < this.unit || this.isLineEnd(bytes, bytes.length - this.unit);
  }

  /** Whether the character at `at` is a CR or LF, in either byte order. */
  private isLineEnd(bytes: Buffer, at: number): boolean {
    const { unit } = this;
    return (
      at + unit <= bytes.length &&
      [bytes.readUIntLE(at, unit), bytes.readUIntBE(at, unit)].some(
        (code) => code === LINE_FEED || code === RETURN,
      )
    );
  }

  /** Whether a line that ended at `at` for want of more bytes has got more characters since. */
  goesOnAt(bytes: Buffer, at: number): boolean {
    return at < bytes.length && !this.endsLine(bytes.subarray(0, at)) && !this.isLineEnd(bytes, at);
  }

  /** The first line end past the size of a block that another line follows, so that no CRLF is cut in two. */
  private endOfBlock(bytes: Buffer): number {
    const { unit } = this;
    for (const code of [LINE_FEED, RETURN]) {
      for (let at = BLOCK_BYTES; (at = bytes.indexOf(code, at)) >= 0; at++) {
        const end = at - (at % unit) + unit;
        if (end < bytes.length && this.isLineEnd(bytes, end - unit)) return end;
      }
    }
    return 0;
  }

  private block(bytes: Buffer, isAtEnd: boolean, isLast: boolean): TextBlock {
    let text = iconv.decode(bytes, this.encoding, { stripBOM: this.isAtStart });
    if (text === '') return { text, bytes, isAtEnd, isLast };
    // Only the start of a file tells its byte order.
    if (this.isAtStart && /^utf-?(?:16|32)$/.test(this.encoding))
      this.encoding += text === iconv.decode(bytes, `${this.encoding}be`) ? 'be' : 'le';
    if (this.isAfterReturn && text[0] === '\n') text = text.slice(1);
    this.isAtStart = false;
    this.isAfterReturn = text.endsWith('\r');
    return { text, bytes, isAtEnd, isLast };
  }
}

export function linesOf(text: string): string[] {
  const lines = text.includes('\r') ? text.split(LINE_END) : text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export function afterLines(text: string, count: number): string {
  const lineEnd = new RegExp(LINE_END);
  for (let i = 0; i < count; i++) if (!lineEnd.test(text)) return '';
  return text.slice(lineEnd.lastIndex);
}
