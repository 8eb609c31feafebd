import {
  type DataContext,
  type Json,
  JsonArray,
  JsonObject,
  type Path,
  stringifyJson,
} from '@dataflow-host/pipeline';
import { ORIGIN_KEY } from './origin';

/**
 * Nodes that know nothing of an origin may have reordered `records`. Gives the origin with its lines in their
 * new order, which is `origin` itself if nothing has moved.
 * @param holder Where the records and their origin stood in the run's input.
 */
export function realigned(context: DataContext, holder: Path, records: JsonArray, origin: Json): Json {
  const known = context.alignment ?? alignmentOf(holder.first(context.input ?? null));
  if (!known || known.records === records || !(origin instanceof JsonObject)) return origin;
  const lines = origin.get('lines');
  const count = records.length;
  if (!(lines instanceof JsonArray) || lines.length !== count || known.records.length !== count)
    return origin;
  // Whoever has changed the origin has seen to its lines.
  if (known.origin !== origin && stringifyJson(known.origin) !== stringifyJson(origin)) return origin;
  const places = formerPlaces(records.items, known.records.items);
  return places ? origin.with('lines', JsonArray.of(places.map((place) => lines.at(place) ?? null))) : origin;
}

/** For a batch that is about to be sent to a pipeline which cannot know of its earlier order. */
export function withRealignedOrigin(context: DataContext, holder: Path, batch: Json): Json {
  const written = batch === context.input ? undefined : alignmentOf(batch);
  if (!written) return batch;
  const origin = realigned(context, holder, written.records, written.origin);
  return origin === written.origin ? batch : (batch as JsonObject).with(ORIGIN_KEY, origin);
}

function alignmentOf(held: Json | undefined): DataContext['alignment'] {
  if (!(held instanceof JsonObject)) return undefined;
  const [records, origin] = [held.get('records'), held.get(ORIGIN_KEY)];
  return records instanceof JsonArray && origin !== undefined ? { records, origin } : undefined;
}

/**
 * Where each record was before, or undefined if nothing shows a move. A record may have been changed as well, so
 * it is known by the fields that still have the same values, taken over all records.
 */
function formerPlaces(records: readonly Json[], before: readonly Json[]): number[] | undefined {
  const [now, then] = [columnsOf(records), columnsOf(before)];
  const unmoved = new Set(then.map((column) => column.join('\n')));
  const changed = now.filter((column) => !unmoved.has(column.join('\n')));
  if (changed.length === 0) return undefined;
  const sortedText = (column: string[]): string => column.toSorted().join('\n');
  const thenByValues = new Map(then.map((column) => [sortedText(column), column]));
  const moved = changed.filter((column) => thenByValues.has(sortedText(column)));
  if (moved.length === 0) return undefined;

  const former = moved.map((column) => thenByValues.get(sortedText(column))!);
  const textOf = (columns: string[][], index: number): string =>
    columns.map((column) => column[index]).join('\n');
  const places = new Map<string, number[]>();
  for (let index = before.length - 1; index >= 0; index--) {
    const text = textOf(former, index);
    if (!places.get(text)?.push(index)) places.set(text, [index]);
  }
  return records.map((_, index) => places.get(textOf(moved, index))?.pop() ?? before.length);
}

/** The values of each field that the first record has, as text, so that `"7.5"` and `7.5` are the same. */
function columnsOf(records: readonly Json[]): string[][] {
  const textOf = (value: Json = null): string => (typeof value === 'string' ? value : stringifyJson(value));
  const [first] = records;
  if (!(first instanceof JsonObject)) return [records.map(textOf)];
  return first.keys.map((key) =>
    records.map((record) => textOf(record instanceof JsonObject ? record.get(key) : record)),
  );
}
