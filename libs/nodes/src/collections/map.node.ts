import {
  type Json,
  JsonArray,
  JsonObject,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { asField, notAField, valuePath, writerFor } from '../values';

const field = types.scalarType({ kind: 'path' }, (text) => {
  const path = new Path(text);
  const target = asField(path);
  if (!target) throw notAField(path);
  return target;
});

class MapOptions extends TargetOptions {
  @Option(valuePath, 'The object that holds the arrays.')
  path: Path = Path.root;

  @Option(types.listOf(field), 'The arrays, within that object. Names only. What is not an array is skipped.')
  selectPaths: TargetPath[] = [];
}

@PipelineNode({
  type: 'Map@1',
  summary:
    'Zips arrays into one array of objects, turning columns into rows. ' +
    'Each value keeps the path of its array, and a shorter array gives null.',
  options: MapOptions,
})
export class MapNode implements Transformation<MapOptions> {
  compile(options: MapOptions, scope: NodeScope<MapOptions>): Step {
    const write = writerFor(options, scope);
    return (context) => {
      const source = context.read(options.path) ?? null;
      const columns = options.selectPaths.flatMap((path) => {
        const array = path.first(source);
        return array instanceof JsonArray ? [{ path, items: array.items }] : [];
      });
      const length = Math.max(0, ...columns.map(({ items }) => items.length));
      const rows = Array.from({ length }, (_, index) =>
        columns.reduce<Json>((row, { path, items }) => path.set(row, items[index] ?? null), JsonObject.empty),
      );
      write(context, JsonArray.of(rows));
    };
  }
}
