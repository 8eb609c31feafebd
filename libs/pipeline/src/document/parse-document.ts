import { DataError } from '../errors';
import { Char } from './code-units';
import type { Json } from './json';
import { JsonObject } from './json-object';
import { JsonRows } from './json-rows';
import { DEFAULT_MAX_DEPTH } from './json-scanner';
import { parseJson } from './parse-json';
import { TableArray } from './table-array';

const BLANK = /^[ \t\r\n]*$/;
const BATCH_START = '{"records":[';
const SHORTEST_BATCH = 4096;
/** The document and its array. */
const LEVELS_ABOVE_RECORDS = 2;
/** A batch whose records keep differing from its first is quicker to read as a whole. */
const FEW_OTHERS = 16;
const ROWS_PER_OTHER = 8;

/** The document that a run starts with: no text, blank text and `null` all give `{}`. */
export function parseDocument(text: string | null, maxDepth = DEFAULT_MAX_DEPTH): Json {
  if (text === null || BLANK.test(text)) return JsonObject.empty;
  if (text.length >= SHORTEST_BATCH && text.startsWith(BATCH_START)) {
    try {
      const batch = parseBatch(text, maxDepth);
      if (batch) return batch;
    } catch (error) {
      // A piece may have been cut wrongly. If not, the parse below names the right place.
      if (!(error instanceof DataError)) throw error;
    }
  }
  return parseJson(text, maxDepth) ?? JsonObject.empty;
}

/** A batch of flat records as a table, which is how it left the host that read its file. */
function parseBatch(text: string, maxDepth: number): Json | undefined {
  const parseRecord = (record: string): Json => parseJson(record, maxDepth - LEVELS_ABOVE_RECORDS);
  const first = text.slice(BATCH_START.length, text.indexOf('}') + 1);
  if (first.lastIndexOf('{') !== 0) return undefined;
  const bytes = Buffer.from(text);
  // Half a surrogate pair would have become that character.
  if (bytes.length > text.length && bytes.includes('\uFFFD')) return undefined;
  const rows = JsonRows.like<Json>(parseRecord(first), bytes);
  if (!rows) return undefined;

  let at = BATCH_START.length - 1;
  for (let others = 0; bytes[at] !== Char.CloseBracket;) {
    const start = at + 1;
    if ((at = rows.scan(start)) >= 0) rows.keep();
    else {
      if (++others > FEW_OTHERS + rows.height / ROWS_PER_OTHER) return undefined;
      at = bytes.indexOf(Char.CloseBrace, start) + 1;
      rows.addOther(parseRecord(bytes.toString('utf8', start, at)));
    }
    if (bytes[at] !== Char.Comma && bytes[at] !== Char.CloseBracket) return undefined;
  }
  const document = parseJson(BATCH_START + bytes.toString('utf8', at), maxDepth) as JsonObject;
  const mayRepeatKeys = document.compactText === undefined;
  return mayRepeatKeys ? undefined : document.with('records', new TableArray(rows.parts()));
}
