import type { Json } from './json';
import { JsonArray } from './json-array';
import { JsonNumber } from './json-number';
import { JsonObject } from './json-object';
import { parseJson } from './parse-json';
import { ensureRoomToExpand } from './text-length';

const BYTES_PER_CHARACTER = 4;

/** Ordinary JavaScript values, for libraries. Number text and the order of integer-like keys are lost. */
export function toPlain(value: Json): unknown {
  return toPlainWith(value, (number) => number.value);
}

export function toPlainWith(value: Json, readNumber: (number: JsonNumber) => unknown): unknown {
  if (value instanceof JsonArray || value instanceof JsonObject)
    ensureRoomToExpand(value, BYTES_PER_CHARACTER);
  return plainOf(value, readNumber);
}

function plainOf(value: Json, readNumber: (number: JsonNumber) => unknown): unknown {
  if (value instanceof JsonNumber) return readNumber(value);
  if (value instanceof JsonArray) return value.items.map((item) => plainOf(item, readNumber));
  if (!(value instanceof JsonObject)) return value;
  const { keys, values } = value;
  const plain: Record<string, unknown> = {};
  for (let slot = 0; slot < keys.length; slot++) {
    const key = keys[slot]!;
    const member = plainOf(values[slot]!, readNumber);
    // Assigning to this one key would set the prototype.
    if (key === '__proto__') Object.defineProperty(plain, key, { value: member, enumerable: true });
    else plain[key] = member;
  }
  return plain;
}

export function fromPlain(value: unknown): Json {
  return parseJson(JSON.stringify(value ?? null));
}
