import type { Json } from './json';
import { IntegerArray, type JsonArray } from './json-array';
import { JsonNumber } from './json-number';
import { JsonObject } from './json-object';
import { Rows } from './table';
import { partsOf } from './table-array';

/** A control character is written as `\\u0000`. */
const MOST_BYTES_PER_CHARACTER = 6;
/** Of an integer, and more than any word or the marks around a member take. */
const MOST_SHORT_BYTES = 24;

/**
 * How many bytes the JSON text of `value` has at most, found without writing it. Infinity if that may be more than
 * `limit`, or if it may have more than `levels` levels.
 */
export function mostBytes(value: Json, limit: number, levels: number): number {
  if (typeof value === 'string') return value.length * MOST_BYTES_PER_CHARACTER + 2;
  if (value instanceof JsonNumber) return value.text.length;
  if (value === null || typeof value === 'boolean') return MOST_SHORT_BYTES;
  return mostBytesOfContainer(value, limit, levels);
}

function mostBytesOfContainer(value: JsonObject | JsonArray, limit: number, levels: number): number {
  const { compactText } = value;
  if (levels < (compactText === undefined ? 1 : value.mostLevels!)) return Infinity;
  if (compactText !== undefined) return compactText.length * 3;
  if (value instanceof IntegerArray) return (value.length + 1) * MOST_SHORT_BYTES;

  const members = value instanceof JsonObject ? value.values : partsOf(value);
  let bytes = 2 + members.length * 4;
  if (value instanceof JsonObject) bytes += value.shape.keysLength * MOST_BYTES_PER_CHARACTER;
  for (let i = 0; i < members.length && bytes <= limit; i++) {
    const member = members[i]!;
    bytes +=
      member instanceof Rows
        ? mostBytesOfRows(member, limit - bytes, levels - 1)
        : mostBytes(member, limit - bytes, levels - 1);
  }
  return bytes <= limit ? bytes : Infinity;
}

function mostBytesOfRows({ table, from, to }: Rows, limit: number, levels: number): number {
  const { shape, cells, written } = table;
  if (levels < 1) return Infinity;
  const cellBytes = cells.longest * (cells.needEscapes.includes(1) ? MOST_BYTES_PER_CHARACTER : 1) + 8;
  let bytes = (to - from) * (3 + shape.keysLength * MOST_BYTES_PER_CHARACTER + shape.keys.length * cellBytes);
  for (let slot = 0; slot < written.length; slot++) {
    const column = written[slot];
    for (let row = from; column && row < to && bytes <= limit; row++)
      bytes += mostBytes(column[row - table.firstRow] ?? null, limit - bytes, levels - 1);
  }
  return bytes;
}
