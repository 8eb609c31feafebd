import { Module } from '@nestjs/common';
import { Repositories } from './access/repositories';
import { ApplyChanges2Node, ApplyChangesNode } from './apply-changes.node';
import { CheckDuplicateNode } from './check-duplicate.node';
import { CreateAssociationUpdateNode } from './create-association-update.node';
import { CreateUpdateInfoNode } from './create-update-info.node';
import { FilterLatestUpdateInfoNode } from './filter-latest-update-info.node';
import { GetAssociationTargetsNode } from './get-association-targets.node';
import { GetRtEntitiesByWellKnownNameNode } from './get-entities-by-name.node';
import { GetRtEntitiesByIdNode, GetRtEntitiesByTypeNode } from './get-entities.node';
import { GetOrCreateRtEntitiesByTypeNode } from './get-or-create-entities.node';

@Module({
  providers: [
    Repositories,
    ApplyChangesNode,
    ApplyChanges2Node,
    CheckDuplicateNode,
    CreateAssociationUpdateNode,
    CreateUpdateInfoNode,
    FilterLatestUpdateInfoNode,
    GetAssociationTargetsNode,
    GetOrCreateRtEntitiesByTypeNode,
    GetRtEntitiesByIdNode,
    GetRtEntitiesByTypeNode,
    GetRtEntitiesByWellKnownNameNode,
  ],
  exports: [Repositories],
})
export class RepositoryNodesModule {}
