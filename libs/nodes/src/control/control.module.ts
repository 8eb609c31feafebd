import { Module } from '@nestjs/common';
import { ForEachNode } from './for-each.node';
import { ForNode } from './for.node';
import { GroupNode } from './group.node';
import { IfNode } from './if.node';
import { SelectByPathNode } from './select-by-path.node';
import { SwitchNode } from './switch.node';

@Module({ providers: [ForEachNode, ForNode, GroupNode, IfNode, SelectByPathNode, SwitchNode] })
export class ControlNodesModule {}
