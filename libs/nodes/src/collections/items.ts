import { type DataContext, type Json, JsonArray, type Path } from '@dataflow-host/pipeline';

/** The items of the array at `path`; none if there is no array. */
export function itemsAt(context: DataContext, path: Path): readonly Json[] {
  const source = context.read(path);
  return source instanceof JsonArray ? source.items : [];
}

/** The items by key, in order of first appearance. Those whose key is undefined are left out. */
export function groupBy<Key>(
  items: readonly Json[],
  keyOf: (item: Json) => Key | undefined,
): Map<Key, Json[]> {
  const groups = new Map<Key, Json[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
