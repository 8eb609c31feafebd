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
import { optionalValuePath, unlessBlank, writerFor } from '../values';
import { Repositories } from './access/repositories';
import { ckIdCodec } from './documents/ids';
import { choiceCodec } from './documents/updates';
import { FiltersOption, type SelectionOptions, selectionOf, SortOption } from './filters';
import { ckIdOption, eitherOption, IdentityOption, idsAt, IgnoredPathOptions, rtIdOption } from './options';

const DIRECTIONS = ['Inbound', 'Outbound', 'Any'] as const;
const IN_DOCUMENT = 'Where to read that instead.';

class GetAssociationTargetsOptions extends IgnoredPathOptions {
  @Option(rtIdOption, 'The entity to start from.') originRtId?: string;
  @Option(unlessBlank(types.path), 'Where to read its id, or those of several. Wins over `originRtId`.')
  originRtIdPath?: Path;
  @Option(ckIdOption, 'Its type.') originCkTypeId?: string;
  @Option(optionalValuePath, IN_DOCUMENT) originCkTypeIdPath?: Path;
  @Option(ckIdOption, 'The type of the entities to find.') targetCkTypeId?: string;
  @Option(optionalValuePath, IN_DOCUMENT) targetCkTypeIdPath?: Path;
  @Option(ckIdOption, 'The role, such as `System/ParentChild`.') associationRoleId?: string;
  @Option(optionalValuePath, IN_DOCUMENT) associationRoleIdPath?: Path;

  @Option(
    unlessBlank(types.choice(DIRECTIONS, { firstNumber: 1 })),
    "`Outbound` goes from an association's origin to its target, so from child to parent.",
  )
  graphDirection?: string;

  @Option(optionalValuePath, IN_DOCUMENT) graphDirectionPath?: Path;
  @FiltersOption() fieldFilters: SelectionOptions['fieldFilters'] = [];
  @SortOption() sortOrders: SelectionOptions['sortOrders'] = [];
  @IdentityOption() identity?: string;
}

@PipelineNode({
  type: 'GetAssociationTargets@1',
  summary:
    'Follows associations in the repository. It writes `[{OriginRtId, OriginCkTypeId, TotalCount, Items}]`, ' +
    'with one entry for each origin that exists. Of each pair of options one is needed.',
  options: GetAssociationTargetsOptions,
})
export class GetAssociationTargetsNode implements Transformation<GetAssociationTargetsOptions> {
  constructor(private readonly repositories: Repositories) {}

  compile(options: GetAssociationTargetsOptions, scope: NodeScope<GetAssociationTargetsOptions>): Step {
    const { originRtId, originRtIdPath } = options;
    if (!originRtId && !originRtIdPath)
      scope.error("The option 'originRtId' or 'originRtIdPath' is required");
    const repositoryOf = this.repositories.of(scope, options.identity);
    const originType = eitherOption(scope, options, 'originCkTypeId', ckIdCodec);
    const targetType = eitherOption(scope, options, 'targetCkTypeId', ckIdCodec);
    const role = eitherOption(scope, options, 'associationRoleId', ckIdCodec);
    const direction = eitherOption(scope, options, 'graphDirection', choiceCodec(DIRECTIONS, 1));
    const write = writerFor(options, scope);

    return async (context) => {
      const repository = repositoryOf(context);
      const query = {
        originCkTypeId: originType(context),
        originRtIds: originRtIdPath ? idsAt(context, originRtIdPath) : [originRtId!],
        roleId: role(context),
        direction: direction(context),
        targets: selectionOf(options, await repository.type(targetType(context), context), context),
      };
      const results = (await repository.findTargets(query, context)).map((found) =>
        JsonObject.of({
          OriginRtId: found.originRtId,
          OriginCkTypeId: found.originCkTypeId,
          TotalCount: found.totalCount,
          Items: JsonArray.of(found.entities),
        }),
      );
      write(context, JsonArray.of(results));
    };
  }
}
