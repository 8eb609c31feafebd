import { Module } from '@nestjs/common';
import { ToFileNode } from './to-file.node';
import { ToPostgresNode } from './to-postgres.node';

@Module({ providers: [ToFileNode, ToPostgresNode] })
export class SinkNodesModule {}
