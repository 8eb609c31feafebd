import { isContainer, type Json, JsonArray, JsonObject, stringifyJson } from '@dataflow-host/pipeline';
import { printable } from './wording';

const LONGEST_VALUE = 120;

export interface Change {
  readonly path: string;
  readonly before?: Json;
  readonly after?: Json;
}

/** Where two documents differ. Parts that they share are skipped without a look. */
export function* changesBetween(
  before: Json | undefined,
  after: Json | undefined,
  path = '$',
): Generator<Change> {
  if (before === after) return;
  if (before instanceof JsonObject && after instanceof JsonObject) {
    for (const key of new Set([...before.keys, ...after.keys])) {
      yield* changesBetween(
        before.get(key),
        after.get(key),
        /^[\p{L}\p{N}_-]+$/u.test(key) ? `${path}.${key}` : `${path}['${key}']`,
      );
    }
  } else if (before instanceof JsonArray && after instanceof JsonArray) {
    for (let i = 0; i < Math.max(before.items.length, after.items.length); i++) {
      yield* changesBetween(before.items[i], after.items[i], `${path}[${i}]`);
    }
  } else if (
    before === undefined ||
    after === undefined ||
    isContainer(before) ||
    stringifyJson(before) !== stringifyJson(after)
  ) {
    yield { path, before, after };
  }
}

export function abbreviate(value: Json): string {
  const text = stringifyJson(value);
  return printable(text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text);
}
