import {
  type Json,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import {
  type Codec,
  codecs,
  literalAs,
  optionalValuePath,
  requireAs,
  ValueTypeOption,
  writerFor,
} from '../values';
import { LITERAL_TYPES, STORED_TYPES, type StoredType } from './stored-types';

class SetPrimitiveValueOptions extends TargetOptions {
  @ValueTypeOption(
    STORED_TYPES,
    'The type of the value. Only `String` may be null. `TimeSpan` and the arrays need `valuePath`.',
  )
  valueType: StoredType = 'String';

  @Option(types.freeValue, 'The value to write.')
  value?: Json;

  @Option(optionalValuePath, 'Where to read the value, which must be there. Wins over `value`.')
  valuePath?: Path;
}

@PipelineNode({
  type: 'SetPrimitiveValue@1',
  summary: 'Writes a fixed value, or copies one, as a given type.',
  options: SetPrimitiveValueOptions,
})
export class SetPrimitiveValueNode implements Transformation<SetPrimitiveValueOptions> {
  compile(options: SetPrimitiveValueOptions, scope: NodeScope<SetPrimitiveValueOptions>): Step {
    const { valueType, valuePath: path } = options;
    const codec: Codec = codecs[valueType];
    const write = writerFor(options, scope);

    if (path) {
      return (context) => {
        const isNullText = valueType === 'String' && context.read(path) === null;
        write(context, isNullText ? null : codec.toJson(requireAs(codec, context, path)));
      };
    }
    if (!LITERAL_TYPES.some((type) => type === valueType))
      throw new Error(`the type ${valueType} needs a valuePath`);
    if (options.value === undefined && valueType !== 'String') {
      throw new Error(`the type ${valueType} needs a value or a valuePath, since only a String may be null`);
    }
    const literal = literalAs(codec, scope, options, 'value');
    const value = literal === undefined ? null : codec.toJson(literal);
    return (context) => write(context, value);
  }
}
