import { describeJson, type Json, type NodeScope, type Place, placeOf } from '@dataflow-host/pipeline';
import type { Codec } from './codecs';

/**
 * Converts the literal in one of the `options`, or in an item of a list among them, at load. Gives
 * undefined if there is none. One that is not of the type refuses the pipeline, at its own place.
 */
export function literalAs<T, Options extends object>(
  codec: Codec<T>,
  scope: Pick<NodeScope, 'error'>,
  options: Options,
  option: keyof Options & string,
  literal = options[option] as Json | undefined,
): T | undefined {
  if (literal === undefined || literal === null) return undefined;
  const value = typeof literal === 'string' ? codec.fromText(literal) : undefined;
  if (value === undefined) {
    const written = typeof literal === 'string' ? `'${literal}'` : describeJson(literal);
    scope.error(`Option '${option}': ${written} is not ${codec.expected}`, placeOf(options, option));
  }
  return value;
}

/** For a literal that a value is looked up by: notes if .NET would let a missing value match it. */
export function noteMatchOfMissing<T>(
  codec: Codec<T>,
  literal: T | undefined,
  scope: Pick<NodeScope, 'noteForDotnet'>,
  place: Place,
): void {
  if (literal === undefined || codec.zero === undefined || codec.key(literal) !== codec.key(codec.zero))
    return;
  scope.noteForDotnet('On a .NET adapter a missing or null value matches this too; here it does not', place);
}
