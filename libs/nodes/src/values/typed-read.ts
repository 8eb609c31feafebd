import {
  type DataContext,
  DataError,
  describeJson,
  type Json,
  JsonNumber,
  type Path,
} from '@dataflow-host/pipeline';
import type { Codec } from './codecs';
import { parseGroupedDouble } from './number-text';

/** Reads `path` as a type. Missing and null give undefined; a value of another type throws `DataError`. */
export function readAs<T>(codec: Codec<T>, context: DataContext, path: Path): T | undefined {
  return valueAs(codec, context.read(path), path);
}

/** As `readAs`, where missing and null throw too. */
export function requireAs<T>(codec: Codec<T>, context: DataContext, path: Path): T {
  const value = context.read(path);
  const typed = valueAs(codec, value, path);
  if (typed === undefined) throw notSet(path, value);
  return typed;
}

/** As `readAs`, for a value that was found at `path`. */
function valueAs<T>(codec: Codec<T>, value: Json | undefined, path: Path): T | undefined {
  if (value === undefined || value === null) return undefined;
  const typed = codec.fromJson(value);
  if (typed === undefined) throw wrongType(path, value, codec.expected);
  return typed;
}

const DIGITS_AND_MARKS = /^(?=\D*\d)(?=[^,]*,)[\d\s,.+-]+(?:[eE][+-]?\d+\s*)?$/;

/**
 * A number, or text that holds one; undefined for what is plainly no number. Text such as `1,5` throws,
 * since to skip it would lose a number and to drop its comma would change one.
 */
export function numberIn(value: Json | undefined, path: Path): number | undefined {
  if (value instanceof JsonNumber) return value.value;
  if (typeof value !== 'string') return undefined;
  const number = parseGroupedDouble(value);
  if (number === undefined && DIGITS_AND_MARKS.test(value)) {
    throw wrongType(path, value, "a number with '.' as its decimal mark and ',' only between thousands");
  }
  return number;
}

export function wrongType(path: Path, value: Json | undefined, expected: string): DataError {
  return new DataError(
    'WRONG_TYPE',
    `Expected ${expected} at '${path.text}', but found ${value === undefined ? 'nothing' : describeJson(value)}`,
  );
}

/** For a needed value that is missing, null or empty. */
export function notSet(path: Path, value?: Json): DataError {
  const state = value === '' ? 'empty' : describeJson(value);
  return new DataError('VALUE_NOT_SET', `A value is needed at '${path.text}', but it is ${state}`);
}
