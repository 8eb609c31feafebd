import { types } from '@dataflow-host/pipeline';
import iconv from 'iconv-lite';

/** What a decoder puts in place of bytes that its encoding does not have. */
export const UNDECODABLE = '\uFFFD';

export const encodingName = types.scalarType({ kind: 'text' }, (written): string => {
  const name = written.trim().toLowerCase();
  if (iconv.encodingExists(name) && name !== 'base64' && name !== 'hex') return name;
  throw new Error(`'${written}' is not a known encoding, such as utf-8, utf-16 or windows-1252`);
});

export const isUtf8Name = (encoding: string): boolean => /^utf-?8$/.test(encoding);

/** Completes "Line 2 …". */
export function wrongEncoding(encoding: string): string {
  return `has bytes that are not ${encoding}. Set 'encoding', for example to windows-1252 or utf-16`;
}
