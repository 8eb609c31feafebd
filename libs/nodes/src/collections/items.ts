import { type DataContext, type Json, JsonArray, type Path } from '@dataflow-host/pipeline';

/** The items of the array at `path`; none if there is no array. */
export function itemsAt(context: DataContext, path: Path): readonly Json[] {
  const source = context.read(path);
  return source instanceof JsonArray ? source.items : [];
}
