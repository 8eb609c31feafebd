import {
  JsonArray,
  JsonObject,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import { unlessBlank, writerFor } from '../values';
import { Repositories } from './access/repositories';
import { FiltersOption, type SelectionOptions, selectionOf, SortOption } from './filters';
import {
  ckTypeIdOf,
  DOTNET_ONLY,
  dotnetOnlyOption,
  IdentityOption,
  idsAt,
  IgnoredPathOptions,
  type Reader,
  TypeOption,
  TypePathOption,
} from './options';

const RESULT = 'as `{TotalCount, Items}`, where the count is taken before `skip` and `take`.';

class GetEntitiesOptions extends IgnoredPathOptions {
  @TypeOption() ckTypeId?: string;
  @TypePathOption() ckTypeIdPath?: Path;
  @FiltersOption() fieldFilters: SelectionOptions['fieldFilters'] = [];

  @Option(types.integer, 'How many entities to leave out at the start.')
  @Min(0)
  skip?: number;

  @Option(types.integer, 'The most entities to give. The default is all.')
  @Min(0)
  take?: number;

  @IdentityOption() identity?: string;
}

class GetRtEntitiesByTypeOptions extends GetEntitiesOptions {
  @SortOption() sortOrders: SelectionOptions['sortOrders'] = [];
  @Option(dotnetOnlyOption, DOTNET_ONLY) ckInterfaceId?: never;
  @Option(dotnetOnlyOption, DOTNET_ONLY) targetTenant?: never;
  @Option(dotnetOnlyOption, DOTNET_ONLY) targetTenants?: never;
}

class GetRtEntitiesByIdOptions extends GetEntitiesOptions {
  @Option(types.listOf(types.rtId), 'The ids. Wins over `rtIdsPath`. An id that no entity has is left out.')
  rtIds: string[] = [];

  @Option(unlessBlank(types.path), 'Where to read an id, or an array of them.')
  rtIdsPath?: Path;
}

@PipelineNode({
  type: 'GetRtEntitiesByType@1',
  summary: `Writes the repository's entities of a type and of those derived from it, ${RESULT}`,
  options: GetRtEntitiesByTypeOptions,
})
export class GetRtEntitiesByTypeNode implements Transformation<GetRtEntitiesByTypeOptions> {
  constructor(private readonly repositories: Repositories) {}

  compile(options: GetRtEntitiesByTypeOptions, scope: NodeScope<GetRtEntitiesByTypeOptions>): Step {
    return compileQuery(this.repositories, options, scope);
  }
}

@PipelineNode({
  type: 'GetRtEntitiesById@1',
  summary: `Writes the repository's entities with the given ids, ${RESULT}`,
  options: GetRtEntitiesByIdOptions,
})
export class GetRtEntitiesByIdNode implements Transformation<GetRtEntitiesByIdOptions> {
  constructor(private readonly repositories: Repositories) {}

  compile(options: GetRtEntitiesByIdOptions, scope: NodeScope<GetRtEntitiesByIdOptions>): Step {
    const { rtIds, rtIdsPath } = options;
    if (rtIds.length === 0 && !rtIdsPath) scope.error("The option 'rtIds' or 'rtIdsPath' is required");
    return compileQuery(this.repositories, options, scope, (context) =>
      rtIds.length > 0 ? rtIds.filter(Boolean) : idsAt(context, rtIdsPath!),
    );
  }
}

function compileQuery(
  repositories: Repositories,
  options: GetEntitiesOptions,
  scope: NodeScope,
  idsOf?: Reader<string[]>,
): Step {
  const { skip, take } = options;
  const repositoryOf = repositories.of(scope, options.identity);
  const typeIdOf = ckTypeIdOf(scope, options);
  const write = writerFor(options, scope);

  return async (context) => {
    const repository = repositoryOf(context);
    const rtIds = idsOf?.(context);
    const type = await repository.type(typeIdOf(context), context);
    const { totalCount, entities } = await repository.find(
      { ...selectionOf(options, type, context), rtIds, skip, take },
      context,
    );
    write(
      context,
      JsonObject.of({
        TotalCount: totalCount,
        Items: JsonArray.of(entities),
        AggregationResult: null,
        FieldAggregationResult: null,
      }),
    );
  };
}
