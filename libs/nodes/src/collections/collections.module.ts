import { Module } from '@nestjs/common';
import { DistinctNode } from './distinct.node';
import { FlattenNode } from './flatten.node';
import { GroupByNode } from './group-by.node';
import { JoinNode } from './join.node';
import { MapToRecordArrayNode } from './map-to-record-array.node';
import { MapNode } from './map.node';
import { MinMaxNode } from './min-max.node';
import { UpdateRecordArrayItemNode } from './update-record-array-item.node';

@Module({
  providers: [
    DistinctNode,
    FlattenNode,
    GroupByNode,
    JoinNode,
    MapToRecordArrayNode,
    MapNode,
    MinMaxNode,
    UpdateRecordArrayItemNode,
  ],
})
export class CollectionNodesModule {}
