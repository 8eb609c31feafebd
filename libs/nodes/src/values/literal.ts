import { describeJson, type Json, type NodeScope, placeOf } from '@dataflow-host/pipeline';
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
