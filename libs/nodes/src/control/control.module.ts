import { Module } from '@nestjs/common';
import { GroupNode } from './group.node';

@Module({ providers: [GroupNode] })
export class ControlNodesModule {}
