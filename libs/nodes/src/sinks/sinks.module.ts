import { Module } from '@nestjs/common';
import { ToFileNode } from './to-file.node';

@Module({ providers: [ToFileNode] })
export class SinkNodesModule {}
