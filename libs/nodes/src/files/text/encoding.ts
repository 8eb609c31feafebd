import { types } from '@dataflow-host/pipeline';

/** What a decoder puts in place of bytes that its encoding does not have. */
export const UNDECODABLE = '\uFFFD';

/** The name of an encoding, as browsers know them. */
export const encodingName = types.scalarType({ kind: 'text' }, (written) => {
  try {
    new TextDecoder(written);
    return written.trim().toLowerCase();
  } catch {
    throw new Error(`'${written}' is not a known encoding, such as utf-8, utf-16 or windows-1252`);
  }
});

export function decode(bytes: Uint8Array, encoding: string): string {
  const decoder = new TextDecoder(encoding);
  // As a stream, because some Node.js releases otherwise take windows-1252 for ISO-8859-1.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

export function wrongEncoding(encoding: string): string {
  return `has bytes that are not ${encoding}. Set 'encoding', for example to windows-1252 or utf-16`;
}
