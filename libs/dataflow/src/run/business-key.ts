import { type Json, JsonNumber, type Path } from '@dataflow-host/pipeline';
import { secrets } from '../monitoring/secrets';

const LONGEST_KEY = 200;
const MOST_SHOWN = 3;

/** The texts and numbers at a pipeline's `businessKey`. A batch of records has many. */
export function businessKeysIn(document: Json, path: Path): string[] {
  let values: Json[];
  try {
    values = path.all(document);
  } catch {
    // The key only describes the run, and must not fail it.
    return [];
  }
  const keys = values.flatMap((value) => {
    const text = value instanceof JsonNumber ? value.text : value;
    return typeof text === 'string' && text ? text.slice(0, LONGEST_KEY) : [];
  });
  return keys.length > 1 ? [...new Set(keys)] : keys;
}

/** The key that came with a message, which anyone on the broker may have written. */
export function inheritedKey(key: string | undefined): string[] | undefined {
  return key ? [key.slice(0, LONGEST_KEY)] : undefined;
}

/** How logs, spans and lists show a run's keys. */
export function describeKeys(keys: readonly string[] | undefined): string | undefined {
  if (!keys?.length) return undefined;
  const more = keys.length > MOST_SHOWN ? ` and ${keys.length - MOST_SHOWN} more` : '';
  return secrets.excerpt(keys.slice(0, MOST_SHOWN).join(', ') + more, Infinity).text;
}
