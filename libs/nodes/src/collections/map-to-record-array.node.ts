import {
  type Json,
  JsonArray,
  JsonObject,
  needed,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { valuePath, writerFor } from '../values';

class MapToRecordArrayOptions extends TargetOptions {
  @Option(valuePath, 'The object. Anything else gives `[]`.')
  path: Path = Path.root;

  @Option(types.text, 'The type of the records, such as `Demo/Pair`.')
  ckRecordId?: string;

  @Option(types.text, "The attribute that takes a member's name.", { needed: true })
  keyAttributeName?: string;

  @Option(types.text, "The attribute that takes a member's value.", { needed: true })
  valueAttributeName?: string;
}

@PipelineNode({
  type: 'MapToRecordArray@1',
  summary: 'Turns the members of an object into an array of OctoMesh records. Null members are left out.',
  options: MapToRecordArrayOptions,
})
export class MapToRecordArrayNode implements Transformation<MapToRecordArrayOptions> {
  compile(options: MapToRecordArrayOptions, scope: NodeScope<MapToRecordArrayOptions>): Step {
    const { path, ckRecordId = null, keyAttributeName, valueAttributeName } = options;
    const write = writerFor(options, scope);
    const blank = JsonObject.of({ CkRecordId: JsonObject.of({ SemanticVersionedFullName: ckRecordId }) });
    const recordOf = ([key, value]: [string, Json]): Json =>
      blank.with(
        'Attributes',
        JsonObject.empty
          .with(needed(keyAttributeName, 'keyAttributeName'), key)
          .with(needed(valueAttributeName, 'valueAttributeName'), value),
      );

    return (context) => {
      const source = context.read(path);
      const members = source instanceof JsonObject ? source.entries() : [];
      write(context, JsonArray.of(members.filter(([, value]) => value !== null).map(recordOf)));
    };
  }
}
