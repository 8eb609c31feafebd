import {
  isContainer,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  Shape,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { groupBy } from '../shared/group-by';
import { roundToInteger, valuePath, writerFor } from '../values';
import { itemsAt } from './items';

const GROUP = new Shape(['key', 'items']);

class GroupByOptions extends TargetOptions {
  @Option(valuePath, 'The array. If it is empty or no array, nothing is written.')
  path: Path = Path.root;

  @Option(
    types.path,
    'The key, within each item. Items whose key is missing, null, an object or an array are skipped.',
  )
  keyPath: Path = Path.root;
}

@PipelineNode({
  type: 'GroupBy@1',
  summary:
    'Groups items by a key, as `[{key, items}]` in order of first appearance. `1` and `1.0` are one key, and `"1"` is another.',
  options: GroupByOptions,
})
export class GroupByNode implements Transformation<GroupByOptions> {
  compile(options: GroupByOptions, scope: NodeScope<GroupByOptions>): Step {
    const { path, keyPath } = options;
    const write = writerFor(options, scope);

    return (context) => {
      const items = itemsAt(context, path);
      if (items.length === 0) return;
      const groups = Array.from(
        groupBy(items, (item) => identityOf(keyPath.first(item))).values(),
        (members) => JsonObject.ofShape(GROUP, [keyPath.first(members[0]!)!, JsonArray.of(members)]),
      );
      write(context, JsonArray.of(groups));
    };
  }
}

function identityOf(key: Json | undefined): unknown {
  if (!(key instanceof JsonNumber)) return key === null || isContainer(key) ? undefined : key;
  const { value } = key;
  // Doubles would merge neighbouring 64-bit ids.
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : (roundToInteger(key.text) ?? value);
}
