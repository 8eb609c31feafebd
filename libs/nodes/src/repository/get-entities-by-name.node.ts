import {
  DataError,
  type Json,
  JsonArray,
  type JsonNumber,
  JsonObject,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  type TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import { unlessBlank } from '../values';
import { Repositories } from './access/repositories';
import { provisionalId } from './documents/ids';
import { updateKindCodec } from './documents/updates';
import { NewEntities } from './new-entities';
import { ckTypeIdOf, LookupOptions } from './options';

class GetByWellKnownNameOptions extends LookupOptions {
  @Option(
    types.path,
    'The items: an array, or the matches of a path such as `$.items[*]`. The other paths lie within each item.',
  )
  path: Path = Path.root;

  @Option(types.path, "The item's well-known name. An item without a text there is left alone.", {
    required: true,
  })
  wellKnownNamePath!: Path;

  @Option(unlessBlank(types.targetPath), "Where the entity's attributes go.")
  attributeTargetPath?: TargetPath;

  @Option(types.boolean, 'Prepare an insert for a name that no entity has. Otherwise its item is left alone.')
  generateInsertOperation = false;

  @Option(types.integer, 'How many of the found entities to leave out at the start.')
  @Min(0)
  skip?: number;

  @Option(types.integer, 'The most entities to look up. The default is all.')
  @Min(0)
  take?: number;
}

type Write = readonly [TargetPath | undefined, Json];

@PipelineNode({
  type: 'GetRtEntitiesByWellKnownName@1',
  summary:
    'Looks up the entities that many items name, in one request, and writes into each item what `CreateUpdateInfo@1` needs.',
  options: GetByWellKnownNameOptions,
})
export class GetRtEntitiesByWellKnownNameNode implements Transformation<GetByWellKnownNameOptions> {
  constructor(private readonly repositories: Repositories) {}

  compile(options: GetByWellKnownNameOptions, scope: NodeScope<GetByWellKnownNameOptions>): Step {
    const { path, wellKnownNamePath, generateInsertOperation, skip, take } = options;
    const repositoryOf = this.repositories.of(scope, options.identity);
    const typeIdOf = ckTypeIdOf(scope, options);
    if (generateInsertOperation) NewEntities.of(scope).noteId(options.rtIdTargetPath);
    if (!path.isDefinite)
      scope.noteForDotnet('Newer .NET adapters do nothing here unless the path names an array', 'path');

    const itemsOf = (match: Json): readonly Json[] => (match instanceof JsonArray ? match.items : [match]);
    const nameOf = (item: Json): string | undefined => {
      const name = item instanceof JsonObject ? wellKnownNamePath.first(item) : undefined;
      return typeof name === 'string' && name ? name : undefined;
    };

    return async (context) => {
      const ckTypeId = typeIdOf(context);
      const names = new Set(
        context
          .select(path)
          .flatMap(itemsOf)
          .flatMap((item) => nameOf(item) ?? []),
      );
      if (names.size === 0) return;
      const filters = [
        { attributePath: 'RtWellKnownName', operator: 'IN', comparisonValue: JsonArray.of([...names]) },
      ];
      const { entities, totalCount } = await repositoryOf(context).find(
        { ckTypeId, filters, skip, take },
        context,
      );
      if (generateInsertOperation && (totalCount as JsonNumber).value > entities.length)
        throw new DataError(
          'OUT_OF_RANGE',
          "'skip' or 'take' hides entities that exist, which would be inserted a second time",
        );

      const writes = new Map<Json | undefined, Write[]>(
        entities.toReversed().map((entity) => [entity.get('RtWellKnownName'), forFound(entity, options)]),
      );
      if (generateInsertOperation)
        for (const name of names) if (!writes.has(name)) writes.set(name, forNew(ckTypeId, options));
      const change = (item: Json): Json =>
        (writes.get(nameOf(item)) ?? []).reduce(
          (changed, [target, value]) => (target ? target.set(changed, value) : changed),
          item,
        );
      context.update(path, (match) =>
        match instanceof JsonArray ? JsonArray.of(match.items.map(change)) : change(match),
      );
    };
  }
}

function forFound(entity: JsonObject, options: GetByWellKnownNameOptions): Write[] {
  return [
    [options.rtIdTargetPath, entity.get('RtId')!],
    [options.ckTypeIdTargetPath, entity.get('CkTypeId')!],
    [options.modOperationPath, updateKindCodec.toJson('Update')],
    [options.attributeTargetPath, entity.get('Attributes')!],
  ];
}

function forNew(ckTypeId: string, options: GetByWellKnownNameOptions): Write[] {
  return [
    [options.rtIdTargetPath, provisionalId()],
    [options.modOperationPath, updateKindCodec.toJson('Insert')],
    [options.ckTypeIdTargetPath, ckTypeId],
    [options.attributeTargetPath, JsonObject.empty],
  ];
}
