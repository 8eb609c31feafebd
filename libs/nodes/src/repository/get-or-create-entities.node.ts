import { type NodeScope, PipelineNode, type Step, type Transformation } from '@dataflow-host/pipeline';
import { Repositories } from './access/repositories';
import { provisionalId } from './documents/ids';
import { updateKindCodec } from './documents/updates';
import { FiltersOption, type SelectionOptions, selectionOf } from './filters';
import { NewEntities } from './new-entities';
import { ckTypeIdOf, LookupOptions } from './options';

class GetOrCreateOptions extends LookupOptions {
  @FiltersOption() fieldFilters: SelectionOptions['fieldFilters'] = [];
}

@PipelineNode({
  type: 'GetOrCreateRtEntitiesByType@1',
  summary:
    'Looks for one entity by its attributes, and writes what `CreateUpdateInfo@1` needs to update it or else to insert it. ' +
    'It creates nothing itself.',
  options: GetOrCreateOptions,
})
export class GetOrCreateRtEntitiesByTypeNode implements Transformation<GetOrCreateOptions> {
  constructor(private readonly repositories: Repositories) {}

  compile(options: GetOrCreateOptions, scope: NodeScope<GetOrCreateOptions>): Step {
    if (options.fieldFilters.length === 0) scope.error("The option 'fieldFilters' is required");
    const repositoryOf = this.repositories.of(scope, options.identity);
    const typeIdOf = ckTypeIdOf(scope, options);
    NewEntities.of(scope).noteId(options.rtIdTargetPath);

    return async (context) => {
      const repository = repositoryOf(context);
      const type = await repository.type(typeIdOf(context), context);
      const [found] = (await repository.find({ ...selectionOf(options, type, context), take: 1 }, context))
        .entities;
      context.set(options.rtIdTargetPath, found?.get('RtId') ?? provisionalId());
      context.set(options.ckTypeIdTargetPath, type.id);
      context.set(options.modOperationPath, updateKindCodec.toJson(found ? 'Update' : 'Insert'));
    };
  }
}
