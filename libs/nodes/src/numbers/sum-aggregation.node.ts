import {
  type Json,
  JsonNumber,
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
import { codecs, displayText, needingDocument, numberIn, unlessBlank, writerFor, wrongType } from '../values';

class Aggregation {
  @Option(types.path, 'The items, such as `$.lines[*]`.')
  path: Path = Path.root;

  @Option(
    types.path,
    'The numbers within each item; text that holds one counts. Anything else fails the node.',
  )
  aggregationPath: Path = Path.root;

  @Option(types.double, 'The weight of each number: 1 adds and -1 subtracts. The default of 0 adds nothing.')
  value = 0;

  @Option(
    unlessBlank(types.path),
    'Within each item. The item counts if all matches equal `comparisonValue`. A missing value or null equals only empty text.',
  )
  filterPath?: Path;

  @Option(types.text, 'What the matches of `filterPath` must equal, as text.')
  comparisonValue?: string;
}

class SumAggregationOptions extends TargetOptions {
  @Option(types.listOf(types.nested(Aggregation)), 'What goes into the sum.')
  aggregations: Aggregation[] = [];
}

@PipelineNode({
  type: 'SumAggregation@1',
  summary: 'Writes the weighted sum of numbers.',
  options: SumAggregationOptions,
})
export class SumAggregationNode implements Transformation<SumAggregationOptions> {
  compile(options: SumAggregationOptions, scope: NodeScope<SumAggregationOptions>): Step {
    const write = writerFor(options, scope);
    const terms = options.aggregations.map((entry) => ({ ...entry, counts: compileFilter(entry) }));
    for (const entry of options.aggregations) noteDifferences(entry, scope);

    return needingDocument((context) => {
      let sum = 0;
      for (const { path, aggregationPath, value: weight, counts } of terms) {
        for (const item of context.select(path)) {
          if (!counts(item)) continue;
          for (const match of aggregationPath.all(item)) {
            const number = numberIn(match, aggregationPath);
            if (number === undefined) throw wrongType(aggregationPath, match, 'a number');
            sum += number * weight;
          }
        }
      }
      write(context, JsonNumber.double(sum));
    });
  }
}

function compileFilter({ filterPath, comparisonValue = '' }: Aggregation): (item: Json) => boolean {
  if (!filterPath) return () => true;
  const asBoolean = codecs.Boolean.fromText(comparisonValue);
  const isEqual = (match: Json): boolean => match === asBoolean || displayText(match) === comparisonValue;
  return (item) => {
    const matches = filterPath.all(item);
    return matches.length === 0 ? isEqual(null) : matches.every(isEqual);
  };
}

function noteDifferences(entry: Aggregation, scope: NodeScope<SumAggregationOptions>): void {
  if (entry.value === 0)
    scope.warn(
      "The weight is 0, so this adds nothing. Write 'value: 1' to add the numbers",
      placeOf(entry, 'value'),
    );
  if (entry.path.steps[0] === 'full') {
    scope.noteForDotnet("On a .NET adapter this node does not see a loop's $.full", placeOf(entry, 'path'));
  }
  if (entry.filterPath && entry.comparisonValue) {
    scope.noteForDotnet(
      'On a .NET adapter an item that lacks this field counts too; here it does not',
      placeOf(entry, 'filterPath'),
    );
  }
  if (entry.filterPath && /^(?:true|false)$/.test(entry.comparisonValue ?? '')) {
    scope.noteForDotnet(
      "On a .NET adapter a boolean equals only 'True' or 'False'",
      placeOf(entry, 'comparisonValue'),
    );
  }
}
