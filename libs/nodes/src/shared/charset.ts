const CHARSET = /;\s*charset="?([^\s";,]+)/i;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The charset that a Content-Type names, in lower case. */
export function charsetOf(contentType: string): string {
  return CHARSET.exec(contentType)?.[1]?.toLowerCase() ?? 'utf-8';
}

/** Throws `RangeError` for an unknown charset, and `TypeError` for bytes that are not text in it. */
export function decodeText(bytes: Uint8Array, charset: string): string {
  if (charset === 'utf-8') return utf8.decode(bytes);
  const decoder = new TextDecoder(charset, { fatal: true });
  // Except as a stream, Node.js 20 and 22 read windows-1252 as Latin-1, which has no €.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}
