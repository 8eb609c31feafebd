import { isUtf8 } from 'node:buffer';
import { DataError, type Json, JsonObject, parseJson, Shape } from '@dataflow-host/pipeline';

const MESSAGE = new Shape(['topic', 'payload', 'time']);
const BINARY_MESSAGE = new Shape([...MESSAGE.keys, 'encoding']);
/** Spares plain text the cost of a failed parse. */
const MAY_BE_JSON = /^\s*(?:[[{"\d-]|true|false|null)/;
const CONTROL_CHARACTER = /[^\t\n\r -\uffff]/;
const decoder = new TextDecoder();

let clock = { ms: 0, text: '' };

/** Many messages arrive in one millisecond. */
function now(): string {
  const ms = Date.now();
  if (ms !== clock.ms) clock = { ms, text: new Date(ms).toISOString() };
  return clock.text;
}

/** The payload is parsed if it is JSON, stays text if it is text, and otherwise becomes Base64. */
export function messageRecord(topic: string, payload: Buffer): Json {
  const value = isUtf8(payload) ? valueOf(decoder.decode(payload)) : undefined;
  if (value !== undefined) return JsonObject.ofShape(MESSAGE, [topic, value, now()]);
  return JsonObject.ofShape(BINARY_MESSAGE, [topic, payload.toString('base64'), now(), 'base64']);
}

function valueOf(text: string): Json | undefined {
  try {
    if (MAY_BE_JSON.test(text)) return parseJson(text);
  } catch (error) {
    if (!(error instanceof DataError) || error.code === 'OUT_OF_MEMORY') throw error;
  }
  return CONTROL_CHARACTER.test(text) ? undefined : text;
}
