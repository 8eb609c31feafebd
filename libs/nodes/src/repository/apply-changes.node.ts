import {
  type DataContext,
  DataError,
  JsonArray,
  NodeOptions,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  type TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { optionalValuePath, replaceProvisionalIds, unlessBlank, valuePath } from '../values';
import { batchOf } from './access/batch';
import { Repositories, type RepositoryOf } from './access/repositories';
import type { Batch } from './access/repository';
import {
  associationUpdateJson,
  entityUpdateJson,
  readAssociationUpdates,
  readEntityUpdates,
} from './documents/updates';
import { NewEntities } from './new-entities';
import { IdentityOption } from './options';

const SUMMARY =
  'Stores entity updates in the asset repository, all or none. It merges the updates of one entity.';
const TRAITS = { isSink: true, reportsEffects: true };
/** The repository has no code of its own for this. */
const DUPLICATE_KEY = /duplicate key|E11000/i;

class ApplyChangesOptions extends NodeOptions {
  @Option(valuePath, 'The array of entity updates.')
  path: Path = Path.root;

  @IdentityOption() identity?: string;
}

class ApplyChanges2Options extends NodeOptions {
  @Option(optionalValuePath, 'The array of entity updates.')
  entityUpdatesPath?: Path;

  @Option(optionalValuePath, 'The array of association updates.')
  associationUpdatesPath?: Path;

  @Option(
    types.choice(['Throw', 'Report']),
    'With `Report` and `duplicateKeyTargetPath`, a batch that violates a unique index does not fail the node.',
  )
  onDuplicateKey: 'Throw' | 'Report' = 'Throw';

  @Option(
    unlessBlank(types.targetPath),
    'Where to write whether that happened, in which case nothing was stored.',
  )
  duplicateKeyTargetPath?: TargetPath;

  @IdentityOption() identity?: string;
}

@PipelineNode({
  type: 'ApplyChanges@1',
  summary: `${SUMMARY} OctoMesh has replaced it by \`ApplyChanges@2\`.`,
  options: ApplyChangesOptions,
  ...TRAITS,
})
export class ApplyChangesNode implements Transformation<ApplyChangesOptions> {
  constructor(private readonly repositories: Repositories) {}

  compile({ path, identity }: ApplyChangesOptions, scope: NodeScope<ApplyChangesOptions>): Step {
    NewEntities.of(scope).noteBatch(scope, false);
    scope.noteForDotnet(
      'Of several updates of one entity, a .NET adapter stores only the last; here they are merged',
    );
    return applying(this.repositories.of(scope, identity), (context) =>
      batchOf(readEntityUpdates(context, path), []),
    );
  }
}

@PipelineNode({
  type: 'ApplyChanges@2',
  summary:
    `${SUMMARY} It takes association updates too. ` +
    'Afterwards the provisional ids in the document are replaced by those that the repository picked.',
  options: ApplyChanges2Options,
  ...TRAITS,
})
export class ApplyChanges2Node implements Transformation<ApplyChanges2Options> {
  constructor(private readonly repositories: Repositories) {}

  compile(options: ApplyChanges2Options, scope: NodeScope<ApplyChanges2Options>): Step {
    const { entityUpdatesPath, associationUpdatesPath, duplicateKeyTargetPath: reportPath } = options;
    if (!entityUpdatesPath && !associationUpdatesPath)
      scope.warn("Without 'entityUpdatesPath' or 'associationUpdatesPath' nothing is stored");
    NewEntities.of(scope).noteBatch(scope, associationUpdatesPath !== undefined);
    const apply = applying(this.repositories.of(scope, options.identity), (context) =>
      batchOf(
        readEntityUpdates(context, entityUpdatesPath),
        readAssociationUpdates(context, associationUpdatesPath),
      ),
    );
    if (options.onDuplicateKey === 'Throw' || !reportPath) return apply;

    return (context) =>
      apply(context).then(
        () => context.set(reportPath, false),
        (error: unknown) => {
          if (!(
            error instanceof DataError &&
            error.code === 'REPOSITORY_REFUSED' &&
            DUPLICATE_KEY.test(error.message)
          ))
            throw error;
          context.set(reportPath, true);
        },
      );
  }
}

function applying(
  repositoryOf: RepositoryOf,
  readBatch: (context: DataContext) => Batch,
): (context: DataContext) => Promise<void> {
  return async (context) => {
    const { run } = context;
    const batch = readBatch(context);
    if (batch.entities.length + batch.associations.length === 0) return;
    if (run.isDryRun) {
      const entityUpdates = JsonArray.of(batch.entities.map(entityUpdateJson));
      run.wouldHave({
        entityUpdates,
        associationUpdates: JsonArray.of(batch.associations.map(associationUpdateJson)),
      });
    }
    // What came later must be stored later, also while the repository is away. A caller waits for no other run.
    if (run.outside.canWait) await run.turn?.reach(readBatch);
    const realIds = await repositoryOf(context).apply(batch, context);
    if (context.isWholeDocument) run.turn?.pass(readBatch);
    replaceProvisionalIds(context, realIds);
  };
}
