import { isUtf8 } from 'node:buffer';
import { DataError } from '@dataflow-host/pipeline';
import { isUtf8Name, UNDECODABLE, wrongEncoding } from './encoding';
import type { Fault } from './file-record';
import type { TextBlock } from './text-blocks';

/** Tells a line that is damaged from a file that is read in the wrong encoding. */
export class Damage {
  private hasWrongBytes = false;
  private showsUtf8 = false;

  constructor(private readonly encoding: string) {}

  observe(block: TextBlock): void {
    if (block.isAscii) return;
    const isExpected = isUtf8Name(this.encoding);
    if (isExpected && isUtf8(block.bytes)) this.showsUtf8 ||= block.bytes.length > 0;
    else {
      this.hasWrongBytes ||= block.text.includes(UNDECODABLE);
      // Text in another encoding hardly ever holds a valid sequence of UTF-8.
      this.showsUtf8 ||= isExpected && /[\u00a0-\u024f\u2010-\u20bf]/.test(block.text);
    }
  }

  /** Throws `DataError` if the cause is the set-up, which every further line would suffer from. */
  faultOf(text: string, line: number): Fault | undefined {
    if (text.includes('\0')) {
      const message = `Line ${line} is damaged: it has NUL bytes, as a power cut leaves them`;
      return { code: 'DAMAGED_LINE', message };
    }
    if (!text.includes(UNDECODABLE)) return undefined;
    const message = `Line ${line} ${wrongEncoding(this.encoding)}`;
    if (this.hasWrongBytes && !this.showsUtf8) throw new DataError('WRONG_ENCODING', message);
    return { code: 'WRONG_ENCODING', message };
  }
}

/** The NULs that begin a line, and what was written after them. */
export function splitAtNuls(text: string): [nuls: string, rest: string] {
  const rest = text.replace(/^\0+/, '');
  return [text.slice(0, text.length - rest.length), rest];
}

/** For an error record: neither a database nor a terminal takes NULs. */
export const showingNuls = (text: string): string => text.replace(/\0+/g, '␀');
