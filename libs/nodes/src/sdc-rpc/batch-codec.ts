import { isUtf8 } from 'node:buffer';
import { messageOf } from '@dataflow-host/common';
import {
  DataError,
  DEFAULT_MAX_DEPTH,
  ensureRoom,
  fromPlain,
  type Json,
  JsonArray,
  JsonObject,
  parseDocument,
  type RejectedRecord,
  type TargetPath,
} from '@dataflow-host/pipeline';
import { Origin, ORIGIN_KEY, type RecordSource, rejectionPlace } from '../records/origin';
import type { RecordBatch } from '../records/record-batch';
import { FieldDecoder } from './field-decoding';
import { encodeField, FieldPath } from './field-encoding';
import { UnreadableDocumentError } from './protocol';
import { fromWire, type Header, sourceIn, toWire } from './record-header';

const JSON_MARKER = 0xa1;
const KRYO_MARKER = 0xa2;
/** The document, its array and an error record take three levels. */
const RECORD_LEVELS = DEFAULT_MAX_DEPTH - 3;

const [QUOTE, BACKSLASH, OPEN, CLOSE] = [0x22, 0x5c, 0x7b, 0x7d];
const [SPACE, COMMA, OPEN_LIST] = [0x20, 0x2c, 0x5b];

/** What a record takes at most beside its values, which is when it becomes an error record. */
const BYTES_PER_RECORD = 2048;
const BYTES_PER_VALUE = 128;
const RECORDS_PER_HEAP_CHECK = 1024;

export interface ReceivedBatch {
  /** `{records}`, with an `origin` if they all come from one file. */
  readonly document: JsonObject;
  readonly rejected: RejectedRecord[];
  /** The rejected ones included. */
  readonly recordCount: number;
}

/** The body for the records from `start` up to `end`, before compression. */
export function encodeBatch(
  batch: Pick<RecordBatch, 'records' | 'sourceOf'>,
  sender: string,
  start: number,
  end: number,
): Buffer {
  const root = new FieldPath();
  // The blank keeps the place of the marker, which is no character.
  let text = ' ';
  for (let index = start; index < end; index++) {
    const { header, value } = toWire(batch.records[index]!, sender, index, batch.sourceOf(index));
    text += `{"header":${JSON.stringify(header)},"value":${encodeField(value, root)}}\n`;
  }
  return Buffer.from(text).fill(JSON_MARKER, 0, 1);
}

/** Throws if the body cannot be split into records. A record that cannot be read is rejected alone. */
export function decodeBatch(body: Buffer, attributesPath?: TargetPath): ReceivedBatch {
  if (body[0] === KRYO_MARKER) throw new Error('The records are in Kryo format; only JSON can be read');
  const content = body.subarray(1);
  if (body[0] !== JSON_MARKER || !isUtf8(content)) throw new Error('The body is no batch of JSON records');

  const decoder = new FieldDecoder();
  const records: Json[] = [];
  const sources: (RecordSource | undefined)[] = [];
  const rejected: RejectedRecord[] = [];
  for (const text of splitRecords(content)) {
    let source: RecordSource | undefined;
    try {
      const { header, value } = JSON.parse(text) as { header?: Header | null; value?: object | null };
      if (!header) throw new Error('The record has no header');
      source = sourceIn(header);
      const record = fromWire(header, value === null ? null : decoder.decode(value, RECORD_LEVELS));
      records.push(attributesPath?.set(record, fromPlain(header.values ?? {})) ?? record);
      sources.push(source);
    } catch (error) {
      rejected.push({
        record: text,
        code: 'UNREADABLE_RECORD',
        message: messageOf(error),
        ...rejectionPlace(source),
      });
    }
  }
  return {
    document: JsonObject.of({ records: JsonArray.of(records), [ORIGIN_KEY]: Origin.shared(sources) }),
    rejected,
    recordCount: records.length + rejected.length,
  };
}

/** For a body of `DOCUMENT_TYPE`. */
export function decodeDocument(body: Buffer): ReceivedBatch {
  const document = isUtf8(body) ? parseBody(body.toString()) : null;
  const records = document instanceof JsonObject ? document.get('records') : null;
  if (!(records instanceof JsonArray))
    throw new UnreadableDocumentError("The body is no JSON object with an array 'records'");
  ensureRoom(records.length * BYTES_PER_RECORD);
  return { document: document as JsonObject, rejected: [], recordCount: records.length };
}

function parseBody(text: string): Json {
  try {
    return parseDocument(text, RECORD_LEVELS + 2);
  } catch (error) {
    const isUnreadable = error instanceof DataError && error.code !== 'OUT_OF_MEMORY';
    throw isUnreadable ? new UnreadableDocumentError(error.message) : error;
  }
}

/**
 * Records may have any white space between and within them, so only their braces tell where they end.
 * Throws if the heap has no room for them, since a few bytes of text can become many of memory.
 */
function splitRecords(content: Buffer): string[] {
  const texts: string[] = [];
  const { length } = content;
  let [start, depth, values] = [0, 0, 0];
  for (let at = 0; at < length; at++) {
    const byte = content[at]!;
    if (byte === OPEN) {
      if (depth++ === 0) start = at;
      values++;
    } else if (depth === 0) {
      if (byte > SPACE) throw new Error('The body holds something other than records');
    } else if (byte === QUOTE) {
      while (++at < length && content[at] !== QUOTE) if (content[at] === BACKSLASH) at++;
    } else if (byte === COMMA || byte === OPEN_LIST) {
      values++;
    } else if (byte === CLOSE && --depth === 0) {
      ensureRoom(values * BYTES_PER_VALUE);
      values = 0;
      if (texts.push(content.toString('utf8', start, at + 1)) % RECORDS_PER_HEAP_CHECK === 0)
        ensureRoom(texts.length * BYTES_PER_RECORD);
    }
  }
  if (depth > 0) throw new Error('The body ends within a record');
  return texts;
}
