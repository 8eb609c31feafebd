import {
  DataContext,
  DOCUMENT_MODES,
  doNothing,
  NodeOptions,
  type Json,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  runRounds,
  type Step,
  TargetPath,
  type Transformation,
  types,
  VALUE_KINDS,
  WRITE_MODES,
  type WriteSettings,
} from '@dataflow-host/pipeline';
import { valuePath, replaceProvisionalIds, writerFor } from '../values';
import { after } from './loop.options';

class Selection {
  @Option(types.text, 'A note for the reader.')
  description?: string;

  @Option(valuePath, 'The value to work on. If it is null or missing, the entry is skipped.')
  path: Path = Path.root;

  @Option(types.transformations, 'Nodes that see the value as `$`. Their final document is the result.')
  transformations: Step = doNothing;

  @Option(types.targetPath, 'Where the result goes.')
  targetPath: TargetPath = TargetPath.root;

  @Option(types.choice(DOCUMENT_MODES), '`Replace` empties the document before the result is written.')
  documentMode: WriteSettings['documentMode'] = 'Extend';

  @Option(
    types.choice(WRITE_MODES),
    'How the result joins what is at the target already. Other nodes call this `targetValueWriteMode`.',
  )
  targetValueTargetValueWriteMode: WriteSettings['targetValueWriteMode'] = 'Overwrite';

  @Option(
    types.choice(VALUE_KINDS),
    '`Array` wraps the result in an array when it overwrites a named target.',
  )
  targetValueKind: WriteSettings['targetValueKind'] = 'Simple';

  get targetValueWriteMode(): WriteSettings['targetValueWriteMode'] {
    return this.targetValueTargetValueWriteMode;
  }
}

class SelectByPathOptions extends NodeOptions {
  @Option(types.listOf(types.nested(Selection)), 'The values to copy or work on.')
  selectPath: Selection[] = [];
}

@PipelineNode({
  type: 'SelectByPath@1',
  summary:
    'Copies values to other places, running nodes on each on the way. ' +
    'All entries read before any is written, so two values can swap places.',
  options: SelectByPathOptions,
})
export class SelectByPathNode implements Transformation<SelectByPathOptions> {
  compile({ selectPath: selections }: SelectByPathOptions, scope: NodeScope<SelectByPathOptions>): Step {
    const writers = selections.map((selection) => writerFor(selection, scope));

    return (context) => {
      const results: Json[] = [];
      const rounds = runRounds(context.run, selections.length, Infinity, (index) => {
        const { path, transformations } = selections[index]!;
        const value = context.read(path) ?? null;
        if (value === null) return;
        const child = new DataContext(context.run, value, { parent: context });
        return after(transformations(child), () => {
          results[index] = child.root;
        });
      });
      // An entry that was skipped or stopped leaves a hole, which `forEach` passes over.
      return after(rounds, () => {
        results.forEach((result, index) => writers[index]!(context, result));
        replaceProvisionalIds(context);
      });
    };
  }
}
