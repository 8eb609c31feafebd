import type { SetAsideMessage } from '@dataflow-host/event-hub';
import { JsonArray, JsonObject, parseJson, stringifyJson } from '@dataflow-host/pipeline';

/** A wrapper may add levels to a record that was just within the limit. */
const ANY_DEPTH = 2000;

/** The document that a set-aside message runs as. Error records go without the errors that wrap them. */
export function replayInputOf({ kind, value }: Pick<SetAsideMessage, 'kind' | 'value'>): string {
  if (kind !== 'records') return value;
  const { items } = (parseJson(value, ANY_DEPTH) as JsonObject).get('records') as JsonArray;
  const records = items.map((item) => (item as JsonObject).get('record') ?? null);
  return stringifyJson(JsonObject.of({ records: JsonArray.of(records) }));
}
