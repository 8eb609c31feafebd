import {
  DataError,
  type Json,
  JsonNumber,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { DateTime, parseDouble, parseIsoDate, valuePath, writerFor } from '../values';
import { itemsAt } from './items';

const MODES = ['Min', 'Max'] as const;

class MinMaxOptions extends TargetOptions {
  @Option(valuePath, 'The array. If none of its items has a value, nothing is written.')
  path: Path = Path.root;

  @Option(
    types.path,
    'The value to compare, within each item: a number or an ISO 8601 date. Other items are skipped. ' +
      'If there is neither, text that holds a number is compared, as the cells of a CSV file are.',
  )
  valuePath: Path = Path.root;

  @Option(types.choice(MODES), 'Which end to take. Of equal items the first wins.')
  mode: (typeof MODES)[number] = 'Min';
}

@PipelineNode({
  type: 'MinMax@1',
  summary: 'Writes the item of an array that has the lowest or the highest value.',
  options: MinMaxOptions,
})
export class MinMaxNode implements Transformation<MinMaxOptions> {
  compile(options: MinMaxOptions, scope: NodeScope<MinMaxOptions>): Step {
    const direction = options.mode === 'Max' ? 1 : -1;
    const write = writerFor(options, scope);

    const bestOf = (items: readonly Json[], rank: typeof rankOf): { item: Json } | undefined => {
      let best: { item: Json; value: number | DateTime } | undefined;
      for (const item of items) {
        const value = rank(options.valuePath.first(item));
        if (value === undefined) continue;
        if (!best || difference(value, best.value, options.valuePath) * direction > 0) best = { item, value };
      }
      return best;
    };

    return (context) => {
      const items = itemsAt(context, options.path);
      const best = bestOf(items, rankOf) ?? bestOf(items, numberInText);
      if (best) write(context, best.item);
    };
  }
}

function rankOf(value: Json | undefined): number | DateTime | undefined {
  if (value instanceof JsonNumber) return value.value;
  return typeof value === 'string' ? parseIsoDate(value) : undefined;
}

function numberInText(value: Json | undefined): number | undefined {
  const number = typeof value === 'string' ? parseDouble(value) : undefined;
  return Number.isFinite(number) ? number : undefined;
}

function difference(a: number | DateTime, b: number | DateTime, path: Path): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  if (a instanceof DateTime && b instanceof DateTime) return a.compare(b);
  throw new DataError(
    'WRONG_TYPE',
    `Cannot compare ${a.toString()} with ${b.toString()}: the values at '${path.text}' mix numbers and dates`,
  );
}
