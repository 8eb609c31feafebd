import type { Json } from './json';
import { JsonArray } from './json-array';
import { JsonObject } from './json-object';
import { stringifyJson } from './stringify-json';

const LONGEST_QUOTE = 80;

/** A value as an error message names it: `an array`, `the text "x"`, `the number 1.5`, `missing`. */
export function describeJson(value: Json | undefined): string {
  if (value === undefined) return 'missing';
  if (value instanceof JsonObject) return 'an object';
  if (value instanceof JsonArray) return 'an array';
  if (value === null || typeof value === 'boolean') return `${value}`;
  const text = stringifyJson(typeof value === 'string' ? value.slice(0, LONGEST_QUOTE) : value);
  const shown = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
  return `the ${typeof value === 'string' ? 'text' : 'number'} ${shown}`;
}
