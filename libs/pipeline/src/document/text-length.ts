import { DataError } from '../errors';
import { ensureRoom } from '../heap';
import type { Json } from './json';
import { JsonArray } from './json-array';
import { JsonNumber } from './json-number';
import { JsonObject } from './json-object';

/** Half of what V8 allows for one string. */
const LONGEST_TEXT = 2 ** 28;
/** A shorter container is measured again sooner than it is looked up. */
const SHORTEST_REMEMBERED = 1024;

/**
 * Documents share their parts, so a few nodes can build one that takes little memory and stands for gigabytes.
 * Work that goes through all of a value asks here first. Throws `DataError` if the value is too large for it.
 */
export function ensureRoomToExpand(value: Json, bytesPerCharacter: number): void {
  const length = lengthOf(value, {});
  if (length > LONGEST_TEXT) {
    throw new DataError(
      'DOCUMENT_TOO_LARGE',
      `The value would be about ${Math.round(length / 2 ** 20)} MiB of JSON, above the limit of ${LONGEST_TEXT / 2 ** 20} MiB`,
    );
  }
  ensureRoom(length * bytesPerCharacter);
}

interface Measured {
  lengths?: Map<readonly Json[], number>;
}

/** About the length of the JSON text, in time that grows with the value's memory. */
function lengthOf(value: Json, measured: Measured): number {
  if (typeof value === 'string') return value.length + 2;
  if (value instanceof JsonNumber) return value.text.length;
  if (!(value instanceof JsonObject || value instanceof JsonArray)) return 4;
  const { compactText } = value;
  if (compactText !== undefined) return compactText.length;

  const members = value instanceof JsonObject ? value.values : value.items;
  let length = measured.lengths?.get(members);
  if (length !== undefined) return length;
  length = members.length + 1;
  if (value instanceof JsonObject) for (const key of value.keys) length += key.length + 3;
  for (const member of members) length += lengthOf(member, measured);
  if (length >= SHORTEST_REMEMBERED) (measured.lengths ??= new Map()).set(members, length);
  return length;
}
