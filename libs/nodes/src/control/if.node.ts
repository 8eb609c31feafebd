import {
  doNothing,
  type Json,
  NodeOptions,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import {
  atOption,
  type Codec,
  codecs,
  literalAs,
  optionalValuePath,
  readAs,
  valuePath,
  ValueTypeOption,
} from '../values';
import {
  type Comparable,
  COMPARABLE_TYPES,
  type ComparableType,
  compileComparison,
  type Operator,
  OPERATORS,
} from './comparison';

class IfOptions extends NodeOptions {
  @Option(valuePath, 'The left side of the comparison.')
  path: Path = Path.root;

  @Option(
    types.choice(OPERATORS, { aliases: { Equals: 'Equal', NotEquals: 'NotEqual', Contain: 'Contains' } }),
    "`Contains`, `StartsWith` and `EndsWith` ignore letter case; the others do not. `RegexMatch` takes .NET's syntax.",
  )
  operator: Operator = 'Equal';

  @ValueTypeOption(COMPARABLE_TYPES, 'The type that both sides are read as.')
  valueType: ComparableType = 'String';

  @Option(types.freeValue, 'The right side. Wins over `valuePath`.')
  value?: Json;

  @Option(optionalValuePath, 'Where to read the right side.')
  valuePath?: Path;

  @Option(types.transformations, 'The nodes that run if the comparison holds.')
  transformations: Step = doNothing;
}

@PipelineNode({
  type: 'If@1',
  summary:
    'Runs its nodes on the same document if a comparison holds. ' +
    'Without `value` and `valuePath`, `Equal` tests whether the left side is null or missing. ' +
    'Such a value is neither less nor greater than any other.',
  options: IfOptions,
})
export class IfNode implements Transformation<IfOptions> {
  compile(options: IfOptions, scope: NodeScope<IfOptions>): Step {
    const { path, valuePath: rightPath, transformations } = options;
    const codec: Codec<Comparable> = codecs[options.valueType];
    const literal = literalAs(codec, scope, options, 'value');
    const holds = atOption(scope, 'value', () =>
      compileComparison(options.operator, options.valueType, literal),
    );
    if (!holds) return doNothing;
    if (literal === undefined && options.operator.startsWith('Greater'))
      scope.noteForDotnet(
        'On a .NET adapter any value is greater than a missing or null one; here the comparison does not hold',
        'operator',
      );

    return (context) => {
      const right = literal ?? (rightPath && readAs(codec, context, rightPath));
      if (holds(readAs(codec, context, path), right, context.run)) return transformations(context);
    };
  }
}
