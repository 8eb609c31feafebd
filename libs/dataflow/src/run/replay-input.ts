import type { SetAsideMessage } from '@dataflow-host/event-hub';
import {
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  parseJson,
  type RejectedRecord,
  stringifyJson,
} from '@dataflow-host/pipeline';

/** How far down in a run's input its records are looked for. */
const DEEPEST_RECORDS = 4;

/** Error records as they are set aside. */
export interface ErrorBatch {
  /** Each is `{record, error}`, with the record as the node that rejected it saw it. */
  readonly records: readonly Json[];
  /** The input of their run, reduced to these records as they arrived. Absent if they were not in it. */
  readonly input?: Json;
}

export function parseErrorBatch(text: string): ErrorBatch {
  const batch = parseJson(text, Infinity) as JsonObject;
  return { records: (batch.get('records') as JsonArray).items, input: batch.get('input') };
}

/** The document that a set-aside message runs as, or that a person can mend it from. */
export function replayInputOf({ kind, value }: Pick<SetAsideMessage, 'kind' | 'value'>): string {
  if (kind !== 'records') return value;
  const { records, input } = parseErrorBatch(value);
  const unwrapped = records.map((item) => (item as JsonObject).get('record') ?? null);
  return stringifyJson(input ?? JsonObject.of({ records: JsonArray.of(unwrapped) }));
}

/**
 * A run's input with only the rejected records in it, as they were before any node changed them. To run the
 * changed ones from the start would, for example, scale a value twice.
 * @param rejections Of one array.
 */
export function inputWithOnly(rejections: readonly RejectedRecord[], input: Json): Json | undefined {
  const array = rejections[0]?.arrival?.array;
  if (!array) return undefined;
  const records = JsonArray.of(rejections.map(({ arrival }) => arrival!.record));
  const lines = JsonArray.of(rejections.map(({ line = 0 }) => JsonNumber.integer(line)));

  const reduce = (value: Json, depth: number): Json | undefined => {
    if (value === array) return records;
    if (!(value instanceof JsonObject) || depth === DEEPEST_RECORDS) return undefined;
    for (const [key, member] of value.entries()) {
      const reduced = reduce(member, depth + 1);
      if (!reduced) continue;
      const origin = member === array && value.get('origin');
      const hasLines = origin instanceof JsonObject && origin.get('lines') && rejections[0]!.line;
      return (hasLines ? value.with('origin', origin.with('lines', lines)) : value).with(key, reduced);
    }
    return undefined;
  };
  return reduce(input, 0);
}
