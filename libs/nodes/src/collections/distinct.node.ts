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
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { codecs, keyText, unlessBlank, valuePath, writerFor } from '../values';
import { itemsAt } from './items';

class DistinctOptions extends TargetOptions {
  @Option(valuePath, 'The array. If it is empty or no array, nothing is written.')
  path: Path = Path.root;

  @Option(
    unlessBlank(types.path),
    'The key, within each object; items without one are dropped. Without this option the key is the item, and nulls, objects and arrays are dropped.',
  )
  distinctValuePath?: Path;
}

@PipelineNode({
  type: 'Distinct@1',
  summary: 'Keeps the first item for each key. `1`, `1.0` and `"1"` are three keys.',
  options: DistinctOptions,
})
export class DistinctNode implements Transformation<DistinctOptions> {
  compile(options: DistinctOptions, scope: NodeScope<DistinctOptions>): Step {
    const { path, distinctValuePath } = options;
    const write = writerFor(options, scope);
    const keyOf = distinctValuePath
      ? (item: Json): Json => (item instanceof JsonObject ? (distinctValuePath.first(item) ?? null) : null)
      : (item: Json): Json => (isContainer(item) ? null : item);

    return (context) => {
      const items = itemsAt(context, path);
      if (items.length === 0) return;
      const texts = new Set<unknown>();
      const others = new Set<unknown>();
      const kept = items.filter((item) => {
        const key = keyOf(item);
        if (key === null) return false;
        return typeof key === 'string' ? isNew(texts, key) : isNew(others, identityOf(key));
      });
      write(context, JsonArray.of(kept));
    };
  }
}

function isNew(seen: Set<unknown>, key: unknown): boolean {
  return seen.size < seen.add(key).size;
}

/** Integers stay exact and other numbers become text, so that the two never meet. */
function identityOf(key: Json): unknown {
  return key instanceof JsonNumber ? (codecs.Int64.fromText(key.text) ?? `${key.value}`) : keyText(key);
}
