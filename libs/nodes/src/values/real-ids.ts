import { type DataContext, type Json, JsonArray, JsonObject, type Run } from '@dataflow-host/pipeline';

/** By provisional id, the ids that the asset repository picked for the entities that a run has inserted. */
const realIdsByRun = new WeakMap<Run, Map<string, string>>();

/** `value` with the real id for each provisional one that this run has stored. */
export function realIdsIn(value: Json, run: Run): Json {
  const realIds = realIdsByRun.get(run);
  return realIds ? mapTexts(value, (text) => realIds.get(text) ?? text) : value;
}

/** Mends a document. A loop calls it at its end, since a round can change only its own. */
export function replaceProvisionalIds(context: DataContext, added?: ReadonlyMap<string, string>): void {
  const { run } = context;
  if (added?.size) {
    const realIds = realIdsByRun.get(run) ?? new Map<string, string>();
    added.forEach((real, provisional) => realIds.set(provisional, real));
    realIdsByRun.set(run, realIds);
  }
  context.root = realIdsIn(context.root, run);
}

/** A container in which nothing changes stays the same object. */
export function mapTexts(value: Json, change: (text: string) => string): Json {
  if (typeof value === 'string') return change(value);
  if (!(value instanceof JsonArray || value instanceof JsonObject)) return value;
  const before = value instanceof JsonArray ? value.items : value.values;
  const after = before.map((member) => mapTexts(member, change));
  if (after.every((member, slot) => member === before[slot])) return value;
  return value instanceof JsonArray ? JsonArray.of(after) : JsonObject.ofShape(value.shape, after);
}
