import {
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { optionalValuePath, unlessBlank, writerFor } from '../values';
import { ckIdCodec, rtIdCodec } from './documents/ids';
import {
  ASSOCIATION_KINDS,
  associationKindCodec,
  associationUpdateJson,
  type EntityId,
} from './documents/updates';
import { NewEntities } from './new-entities';
import { ckIdOption, eitherOption, IgnoredPathOptions, type Reader, rtIdOption } from './options';

const IN_DOCUMENT = 'Where to read that instead.';

class CreateAssociationUpdateOptions extends IgnoredPathOptions {
  @Option(unlessBlank(types.choice(ASSOCIATION_KINDS)), 'What is to happen to the association.')
  updateKind?: string;
  @Option(optionalValuePath, IN_DOCUMENT) updateKindPath?: Path;
  @Option(ckIdOption, 'The role, such as `System/ParentChild`.') associationRoleId?: string;
  @Option(optionalValuePath, IN_DOCUMENT) associationRoleIdPath?: Path;
  @Option(rtIdOption, "The origin's id. For `System/ParentChild` the origin is the child.")
  originRtId?: string;
  @Option(optionalValuePath, IN_DOCUMENT) originRtIdPath?: Path;
  @Option(ckIdOption, "The origin's type.") originCkTypeId?: string;
  @Option(optionalValuePath, IN_DOCUMENT) originCkTypeIdPath?: Path;
  @Option(rtIdOption, "The target's id.") targetRtId?: string;
  @Option(optionalValuePath, IN_DOCUMENT) targetRtIdPath?: Path;
  @Option(ckIdOption, "The target's type.") targetCkTypeId?: string;
  @Option(optionalValuePath, IN_DOCUMENT) targetCkTypeIdPath?: Path;
}

@PipelineNode({
  type: 'CreateAssociationUpdate@1',
  summary:
    'Writes the update of one association, for `ApplyChanges@2` to store. Of each pair of options one is needed.',
  options: CreateAssociationUpdateOptions,
})
export class CreateAssociationUpdateNode implements Transformation<CreateAssociationUpdateOptions> {
  compile(options: CreateAssociationUpdateOptions, scope: NodeScope<CreateAssociationUpdateOptions>): Step {
    const endOf = (end: 'origin' | 'target'): Reader<EntityId> => {
      const ckTypeId = eitherOption(scope, options, `${end}CkTypeId`, ckIdCodec);
      const rtId = eitherOption(scope, options, `${end}RtId`, rtIdCodec);
      return (context) => ({ ckTypeId: ckTypeId(context), rtId: rtId(context) });
    };
    const [origin, target] = [endOf('origin'), endOf('target')];
    const kind = eitherOption(scope, options, 'updateKind', associationKindCodec);
    const roleId = eitherOption(scope, options, 'associationRoleId', ckIdCodec);
    const write = writerFor(options, scope);
    NewEntities.of(scope).noteAssociation(options.originRtIdPath, options.targetRtIdPath);

    return (context) =>
      write(
        context,
        associationUpdateJson({
          kind: kind(context),
          origin: origin(context),
          target: target(context),
          roleId: roleId(context),
        }),
      );
  }
}
