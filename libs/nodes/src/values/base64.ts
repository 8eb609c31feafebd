import type { Path } from '@dataflow-host/pipeline';
import { wrongType } from './typed-read';

const BLANKS = /[ \t\r\n]+/g;
const OUTSIDE_ALPHABET = /[^A-Za-z\d+/]/;

/**
 * Decodes the text found at `path`: standard alphabet, padded, blanks ignored. Other text throws
 * `DataError`, where `Buffer` alone would skip what it cannot read.
 */
export function decodeBase64(text: string, path: Path): Buffer {
  const packed = text.replace(BLANKS, '');
  const padding = packed.endsWith('==') ? 2 : Number(packed.endsWith('='));
  if (packed.length % 4 !== 0 || OUTSIDE_ALPHABET.test(packed.slice(0, packed.length - padding))) {
    throw wrongType(path, text, 'Base64 with the standard alphabet and padding');
  }
  return Buffer.from(packed, 'base64');
}
