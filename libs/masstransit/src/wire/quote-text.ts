const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SPACE = 0x20;
/** For one UTF-16 unit: `\u001f` once quoted, and three bytes before. */
const QUOTED_BYTES = 6;
const RAW_BYTES = 3;

/** Serves texts of up to 128 K characters. Only the pages that are touched take memory. */
const sharedSpace = Buffer.allocUnsafeSlow(128 * 1024 * (QUOTED_BYTES + RAW_BYTES));
const controlEscapes = Array.from({ length: SPACE }, (_, code) =>
  Buffer.from(JSON.stringify(String.fromCharCode(code)).slice(1, -1)),
);

/**
 * The UTF-8 of `before`, `text` as a JSON string, and `after`. On JSON within JSON, which is full of quotes,
 * `JSON.stringify` takes several times as long and leaves two copies behind.
 */
export function withQuotedText(before: string, text: string, after: string): Buffer {
  // The raw bytes lie above the most that the output can take.
  const start = (before.length + text.length + after.length + 2) * QUOTED_BYTES;
  const needed = start + text.length * RAW_BYTES;
  const space = needed <= sharedSpace.length ? sharedSpace : Buffer.allocUnsafeSlow(needed);
  const end = start + space.write(text, start);

  let at = space.write(before);
  space[at++] = QUOTE;
  for (let i = start; i < end; i++) {
    const byte = space[i]!;
    if (byte === QUOTE || byte === BACKSLASH) space[at++] = BACKSLASH;
    if (byte >= SPACE) space[at++] = byte;
    else at += controlEscapes[byte]!.copy(space, at);
  }
  space[at++] = QUOTE;
  at += space.write(after, at);

  const bytes = Buffer.allocUnsafe(at);
  space.copy(bytes, 0, 0, at);
  return bytes;
}
