import {
  doNothing,
  type Json,
  JsonArray,
  NodeOptions,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  placeOf,
  type Step,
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
} from '../values';
import { COMPARABLE_TYPES, type ComparableType } from './comparison';

class SwitchCase {
  @Option(types.freeValue, 'The value that picks this case, or a list of them.')
  value?: Json;

  @Option(types.transformations, 'The nodes of the case.')
  transformations: Step = doNothing;
}

class SwitchOptions extends NodeOptions {
  @Option(
    valuePath,
    'The value that picks a case. Null or missing is not 0 or false: it picks `default`, unless a case is written as `null`.',
  )
  path: Path = Path.root;

  @ValueTypeOption(COMPARABLE_TYPES, 'The type that the value and the cases are read as.')
  valueType: ComparableType = 'String';

  @Option(types.listOf(types.nested(SwitchCase)), 'The first case with an equal value runs.')
  cases: SwitchCase[] = [];

  @Option(types.transformations, 'The nodes that run if no case does.')
  default: Step = doNothing;

  @Option(types.transformations, 'Ignored by this node.')
  transformations?: Step;
}

@PipelineNode({
  type: 'Switch@1',
  summary: 'Runs one of several lists of nodes on the same document, picked by a value.',
  options: SwitchOptions,
})
export class SwitchNode implements Transformation<SwitchOptions> {
  compile(options: SwitchOptions, scope: NodeScope<SwitchOptions>): Step {
    const codec: Codec = codecs[options.valueType];
    const keyOf = (value: unknown): unknown => (value === undefined ? undefined : codec.key(value));
    const bodies = new Map<unknown, Step>();
    for (const branch of options.cases.toReversed()) {
      for (const literal of branch.value instanceof JsonArray ? branch.value.items : [branch.value]) {
        const value = literalAs(codec, scope, branch, 'value', literal);
        noteMatchOfMissing(codec, value, scope, placeOf(branch, 'value'));
        bodies.set(keyOf(value), branch.transformations);
      }
    }
    return (context) => {
      const body = bodies.get(keyOf(readAs(codec, context, options.path))) ?? options.default;
      return body(context);
    };
  }
}
