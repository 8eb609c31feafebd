import { DataError } from '@dataflow-host/pipeline';
import iconv from 'iconv-lite';

/** In characters. It bounds the memory that a file without line ends can take. */
export const LONGEST_ROW = 4 * 1024 * 1024;
const SMALLEST_BLOCK = 48 * 1024;

export const LINE_END = /\r\n|\n|\r/g;

export interface TextBlock {
  /** Whole lines. */
  readonly text: string;
  readonly isLast: boolean;
}

/** Decodes a file in blocks, so that what follows costs a promise per block and none per line. */
export async function* textBlocks(
  chunks: AsyncIterable<Buffer>,
  encoding: string,
): AsyncGenerator<TextBlock> {
  const decoder = iconv.getDecoder(encoding);
  let text = '';
  for await (const chunk of chunks) {
    text += decoder.write(chunk);
    if (text.length < SMALLEST_BLOCK) continue;
    // A CR at the very end may be half of a CRLF.
    const end = text.lastIndexOf('\n') + 1 || text.lastIndexOf('\r', text.length - 2) + 1;
    if (end > 0) yield { text: text.slice(0, end), isLast: false };
    text = text.slice(end);
    if (text.length > LONGEST_ROW) {
      throw new DataError('LINE_TOO_LONG', `A line is longer than the limit of ${LONGEST_ROW} characters`);
    }
  }
  yield { text: text + (decoder.end() ?? ''), isLast: true };
}

export function linesOf(text: string): string[] {
  const lines = text.includes('\r') ? text.split(LINE_END) : text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}
