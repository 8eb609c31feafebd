import {
  DataError,
  ensureRoom,
  isContainer,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
} from '@dataflow-host/pipeline';
import { computedNumber, KeptNumber } from './kept-number';

const DEEPEST = 64;
const VALUES_PER_HEAP_CHECK = 16_384;
const BYTES_PER_VALUE = 128;
/** JSONata takes an object with one of these keys for a function of its own, and would run it. */
const FUNCTION_MARKS = ['_jsonata_function', '_jsonata_lambda'];

type Members = Record<string, unknown>;

export function isMembers(value: unknown): value is Members {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof KeptNumber)
  );
}

export function isFunction(value: unknown): boolean {
  return (
    typeof value === 'function' || (isMembers(value) && FUNCTION_MARKS.some((mark) => value[mark] === true))
  );
}

/** Carries documents into one evaluation and its result out. A container that passes through stays what it was. */
export class ExpressionValues {
  /** Of the values that went in. */
  count = 0;
  private readonly origins = new Map<unknown, Json>();

  fromJson(json: Json): unknown {
    if (++this.count % VALUES_PER_HEAP_CHECK === 0) ensureRoom(VALUES_PER_HEAP_CHECK * BYTES_PER_VALUE);
    if (json instanceof JsonNumber) return KeptNumber.unlessPlain(json);
    if (!isContainer(json)) return json;
    const value =
      json instanceof JsonArray ? json.items.map((item) => this.fromJson(item)) : this.membersOf(json);
    this.origins.set(value, json);
    return value;
  }

  toJson(value: unknown, made = new Map<unknown, Json>(), depth = 0): Json {
    if (typeof value === 'number') return computedNumber(value);
    if (value instanceof KeptNumber) return value.json;
    if (isFunction(value))
      throw new DataError('WRONG_TYPE', 'The result holds a function that was not called');
    if (typeof value !== 'object' || value === null) return (value ?? null) as Json;
    const known = this.origins.get(value) ?? made.get(value);
    if (known) return known;
    if (depth >= DEEPEST)
      throw new DataError('TOO_DEEP', `The result is nested deeper than the limit of ${DEEPEST} levels`);

    const convert = (member: unknown): Json => this.toJson(member, made, depth + 1);
    const json = Array.isArray(value)
      ? JsonArray.of(Array.from(value, convert))
      : JsonObject.fromEntries(
          Object.entries(value).flatMap(([key, member]) =>
            member === undefined ? [] : [[key, convert(member)] as const],
          ),
        );
    made.set(value, json);
    return json;
  }

  private membersOf({ keys, values }: JsonObject): Members {
    const members = Object.create(null) as Members;
    for (let slot = 0; slot < keys.length; slot++) members[keys[slot]!] = this.fromJson(values[slot]!);
    if (isFunction(members))
      throw new DataError('WRONG_TYPE', `JSONata reserves the keys ${FUNCTION_MARKS.join(' and ')}`);
    return members;
  }
}

/** A copy of all containers, with `change` applied to each other value. */
export function mapLeaves(value: unknown, change: (leaf: unknown) => unknown, sortsKeys = false): unknown {
  if (Array.isArray(value)) return Array.from(value, (item) => mapLeaves(item, change, sortsKeys));
  if (!isMembers(value) || isFunction(value)) return change(value);
  const keys = sortsKeys ? Object.keys(value).sort() : Object.keys(value);
  return Object.fromEntries(keys.map((key) => [key, mapLeaves(value[key], change, sortsKeys)]));
}
