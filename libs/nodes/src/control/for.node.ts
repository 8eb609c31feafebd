import {
  DataContext,
  type Json,
  JsonNumber,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  runRounds,
  type Step,
  type TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import {
  codecs,
  optionalValuePath,
  requireAs,
  unlessBlank,
  valuePath,
  replaceProvisionalIds,
  writerFor,
  wrongType,
} from '../values';
import { after, collected, LoopOptions, parallelismOf } from './loop.options';

/** A message must not be able to ask for rounds without end. */
const HIGHEST_COUNT_IN_DATA = 1_000_000;

class ForOptions extends LoopOptions {
  @Option(types.integer, 'The number of rounds.')
  @Min(0)
  count = 0;

  @Option(optionalValuePath, 'Where to read the number of rounds, up to 1,000,000. Wins over `count`.')
  countPath?: Path;

  @Option(valuePath, 'What each round starts with. If that is null or missing, the whole document.')
  path: Path = Path.root;

  @Option(unlessBlank(types.targetPath), 'Where a round finds its index, from 0.')
  indexTargetPath?: TargetPath;
}

@PipelineNode({
  type: 'For@1',
  summary:
    'Runs its nodes a number of times, and writes the final documents of the rounds in order. ' +
    'Each round works on its own copy of the value at `path` and sees nothing else.',
  options: ForOptions,
})
export class ForNode implements Transformation<ForOptions> {
  compile(options: ForOptions, scope: NodeScope<ForOptions>): Step {
    const { path, countPath, indexTargetPath, transformations } = options;
    const parallelism = parallelismOf(options);
    const write = writerFor(options, scope);

    return (context) => {
      const count = countPath ? countAt(countPath, context) : options.count;
      const start = (path.isRoot ? null : context.read(path)) ?? context.view();
      const results = new Array<Json | undefined>(count);
      const rounds = runRounds(context.run, count, parallelism, (index) => {
        const child = new DataContext(context.run, start);
        child.effects = context.effects;
        if (indexTargetPath) child.set(indexTargetPath, JsonNumber.integer(index));
        return after(transformations(child), () => {
          results[index] = child.root;
        });
      });
      return after(rounds, () => {
        write(context, collected(results));
        replaceProvisionalIds(context);
      });
    };
  }
}

function countAt(path: Path, context: DataContext): number {
  const count = requireAs(codecs.Int64, context, path);
  if (count >= 0 && count <= HIGHEST_COUNT_IN_DATA) return Number(count);
  throw wrongType(path, context.read(path), `a count from 0 to the limit of ${HIGHEST_COUNT_IN_DATA}`);
}
