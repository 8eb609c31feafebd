import { isAscii } from 'node:buffer';
import { DataError } from '@dataflow-host/pipeline';
import iconv from 'iconv-lite';
import { isUtf8Name } from './encoding';

/** In bytes, or characters once decoded. It bounds the memory that a file without line ends can take. */
export const LONGEST_ROW = 4 * 1024 * 1024;
/** Small enough that objects made of a block's rows are garbage before the collector has to move them. */
const BLOCK_BYTES = 48 * 1024;
/** For rows that stay in their bytes. The first block is a sample of the file, and never so large. */
export const LARGE_BLOCK_BYTES = 256 * 1024;
const [LINE_FEED, RETURN] = [10, 13];

export const LINE_END = /\r\n|\n|\r/g;

/** Whole lines of a file. */
export class TextBlock {
  private decoded?: string;

  /**
   * @param bytes As they stand in the file.
   * @param isAtEnd The file has no further line for now.
   * @param isLast Nor will it get one, so a last line counts without a line end.
   * @param content The text, or its bytes if they are meant to be UTF-8.
   */
  constructor(
    readonly bytes: Buffer,
    readonly isAtEnd: boolean,
    readonly isLast: boolean,
    private readonly content: string | Buffer,
    readonly isAscii = false,
  ) {}

  get text(): string {
    return (this.decoded ??= this.content.toString());
  }

  get utf8(): Buffer | undefined {
    return typeof this.content === 'string' ? undefined : this.content;
  }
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

  constructor(
    private encoding: string,
    private readonly blockBytes = BLOCK_BYTES,
  ) {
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
      if (rest.length > this.blockBytes + LONGEST_ROW * this.unit) {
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

  private isLineEnd(bytes: Buffer, at: number): boolean {
    return this.codesAt(bytes, at).some((code) => code === LINE_FEED || code === RETURN);
  }

  /** The character at `at` in either byte order. */
  private codesAt(bytes: Buffer, at: number): number[] {
    const { unit } = this;
    return at < 0 || at + unit > bytes.length ? [] : [bytes.readUIntLE(at, unit), bytes.readUIntBE(at, unit)];
  }

  /** Whether a line that ended at `at` for want of more bytes has got more characters since. */
  goesOnAt(bytes: Buffer, at: number): boolean {
    return at < bytes.length && !this.endsLine(bytes.subarray(0, at)) && !this.isLineEnd(bytes, at);
  }

  /** The first line end past the size of a block that another line follows, so that no CRLF is cut in two. */
  private endOfBlock(bytes: Buffer): number {
    const { unit } = this;
    for (const code of [LINE_FEED, RETURN]) {
      for (
        let at = this.isAtStart ? BLOCK_BYTES : this.blockBytes;
        (at = bytes.indexOf(code, at)) >= 0;
        at++
      ) {
        const end = at - (at % unit) + unit;
        if (end < bytes.length && this.isLineEnd(bytes, end - unit)) return end;
      }
    }
    return 0;
  }

  private block(bytes: Buffer, isAtEnd: boolean, isLast: boolean): TextBlock {
    if (bytes.length === 0) return new TextBlock(bytes, isAtEnd, isLast, '');
    const { isAtStart, isAfterReturn, unit } = this;
    // Only the start of a file tells its byte order.
    if (isAtStart && /^utf-?(?:16|32)$/.test(this.encoding)) {
      const isBig = iconv.decode(bytes, this.encoding) === iconv.decode(bytes, `${this.encoding}be`);
      this.encoding += isBig ? 'be' : 'le';
    }
    const own = isAfterReturn && this.codesAt(bytes, 0).includes(LINE_FEED) ? bytes.subarray(unit) : bytes;
    this.isAtStart = false;
    this.isAfterReturn = this.codesAt(bytes, bytes.length - unit).includes(RETURN);
    const isPlain = unit === 1 && isAscii(own);
    const needsDecoding = !isPlain && (isAtStart || !isUtf8Name(this.encoding));
    const content = needsDecoding ? iconv.decode(own, this.encoding, { stripBOM: isAtStart }) : own;
    return new TextBlock(bytes, isAtEnd, isLast, content, isPlain);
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
