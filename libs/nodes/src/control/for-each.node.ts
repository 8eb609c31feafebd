import {
  DataContext,
  type Json,
  JsonArray,
  JsonObject,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  runRounds,
  type Step,
  TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { notSet, valuePath, replaceProvisionalIds, writerFor, wrongType } from '../values';
import { after, collected, LoopOptions, parallelismOf } from './loop.options';
import { RoundFailures } from './round-failures';

class ForEachOptions extends LoopOptions {
  @Option(valuePath, 'The array to go through.', { required: true })
  iterationPath!: Path;

  @Option(types.targetPath, 'Where a round finds its item.')
  keyPath: TargetPath = new TargetPath('$.key');

  @Option(types.path, 'The result of a round. Null or missing adds nothing to the results.')
  mergePath: Path = new Path('$.key');

  @Option(valuePath, 'What the rounds see at `fullDocumentPath`.')
  path: Path = Path.root;

  @Option(types.targetPath, 'Where a round finds the value at `path`.')
  fullDocumentPath: TargetPath = new TargetPath('$.full');

  @Option(
    types.boolean,
    'Leave failed rounds out and go on. The run still fails at its end, unless `errorsPath` is set.',
  )
  continueOnError = false;

  @Option(
    types.targetPath,
    'With `continueOnError`, where the failed rounds go, as `[{index, errorType, message}]`.',
  )
  errorsPath?: TargetPath;
}

@PipelineNode({
  type: 'ForEach@1',
  summary:
    'Runs its nodes once for each item of an array, and writes the results in source order. ' +
    'A round has a document of its own, and reads what that lacks from the enclosing one.',
  options: ForEachOptions,
})
export class ForEachNode implements Transformation<ForEachOptions> {
  compile(options: ForEachOptions, scope: NodeScope<ForEachOptions>): Step {
    const { iterationPath, continueOnError, errorsPath } = options;
    const parallelism = parallelismOf(options);
    const write = writerFor(options, scope);
    checkErrorsPath(options, scope);

    return (context) => {
      const source = context.read(iterationPath);
      if (!(source instanceof JsonArray)) throw wrongType(iterationPath, source, 'an array');
      const { length } = source.items;
      const results = new Array<Json | undefined>(length);
      const round = roundsOver(source.items, results, context, options);
      const failures = continueOnError ? new RoundFailures(context.run, scope.node) : undefined;

      return after(runRounds(context.run, length, parallelism, failures?.catching(round) ?? round), () => {
        write(context, collected(results));
        replaceProvisionalIds(context);
        if (failures && errorsPath) context.set(errorsPath, failures.toJson());
        else failures?.failRunLater(length);
      });
    };
  }
}

function roundsOver(
  items: readonly Json[],
  results: (Json | undefined)[],
  parent: DataContext,
  options: ForEachOptions,
): (index: number) => void | Promise<void> {
  const { keyPath, mergePath, transformations } = options;
  const surroundings = { parent, alias: aliasOf(parent, options) };
  // A null item must not take its members from the item of an enclosing loop.
  const aroundNull = keyPath.isRoot ? surroundings : { ...surroundings, shadowed: keyPath };

  return (index) => {
    const item = items[index]!;
    const child = new DataContext(parent.run, null, item === null ? aroundNull : surroundings);
    child.set(keyPath, item);
    return after(transformations(child), () => {
      results[index] = child.read(mergePath);
    });
  };
}

function aliasOf(context: DataContext, { path, fullDocumentPath }: ForEachOptions): JsonObject | undefined {
  const full = path.isRoot ? context.view() : context.read(path);
  if (full === undefined) throw notSet(path);
  const alias = fullDocumentPath.set(null, full);
  return alias instanceof JsonObject ? alias : undefined;
}

function checkErrorsPath(
  { errorsPath, targetPath, continueOnError }: ForEachOptions,
  scope: NodeScope<ForEachOptions>,
): void {
  if (!errorsPath) return;
  if (!continueOnError) scope.error("'errorsPath' needs 'continueOnError: true'", 'errorsPath');
  if (errorsPath.startsWith(targetPath) || targetPath.startsWith(errorsPath)) {
    scope.error(
      `'errorsPath' must lie apart from the targetPath '${targetPath.text}', or one would overwrite the other`,
      'errorsPath',
    );
  }
}
