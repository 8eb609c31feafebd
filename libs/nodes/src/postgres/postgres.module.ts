import { Module } from '@nestjs/common';
import { PostgresConnector } from './postgres.connector';
import { QueryPostgresNode } from './query-postgres.node';
import { ToPostgresNode } from './to-postgres.node';

@Module({ providers: [PostgresConnector, ToPostgresNode, QueryPostgresNode], exports: [PostgresConnector] })
export class PostgresNodesModule {}
