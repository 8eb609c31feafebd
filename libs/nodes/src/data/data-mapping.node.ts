import {
  type Json,
  needed,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  placeOf,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import {
  type Codec,
  codecs,
  literalAs,
  noteMatchOfMissing,
  readAs,
  valuePath,
  ValueTypeOption,
  writerFor,
} from '../values';
import { STORED_TYPES, type StoredType } from './stored-types';

class Mapping {
  @Option(types.freeValue, 'The value to look for. Text must match exactly, in letter case too.')
  sourceValue?: Json;

  @Option(types.freeValue, 'The value to write.')
  targetValue?: Json;

  @Option(types.text, 'A note for the reader.')
  description?: string;
}

class DataMappingOptions extends TargetOptions {
  @Option(valuePath, 'The value to look up. Null or missing matches no entry.')
  path: Path = Path.root;

  @ValueTypeOption(STORED_TYPES, 'The type of the value and of each `sourceValue`.', {
    required: true,
  })
  sourceValueType!: StoredType;

  @ValueTypeOption(STORED_TYPES, 'The type of each `targetValue`.', { needed: true })
  targetValueType?: StoredType;

  @Option(types.listOf(types.nested(Mapping)), 'The table. The first entry that matches wins.')
  mappings: Mapping[] = [];
}

@PipelineNode({
  type: 'DataMapping@1',
  summary: 'Translates a value by a table. A value that the table lacks writes nothing.',
  options: DataMappingOptions,
})
export class DataMappingNode implements Transformation<DataMappingOptions> {
  compile(options: DataMappingOptions, scope: NodeScope<DataMappingOptions>): Step {
    const source: Codec = codecs[options.sourceValueType];
    const target: Codec | undefined = options.targetValueType && codecs[options.targetValueType];
    const write = writerFor(options, scope);

    const table = new Map<unknown, Json>();
    for (const mapping of options.mappings.toReversed()) {
      const from = literalAs(source, scope, mapping, 'sourceValue');
      noteMatchOfMissing(source, from, scope, placeOf(mapping, 'sourceValue'));
      const to = target && literalAs(target, scope, mapping, 'targetValue');
      if (from !== undefined) table.set(source.key(from), to === undefined ? null : target!.toJson(to));
    }
    return (context) => {
      const value = readAs(source, context, options.path);
      const mapped = value === undefined ? undefined : table.get(source.key(value));
      if (mapped === undefined) return;
      needed(target, 'targetValueType');
      write(context, mapped);
    };
  }
}
