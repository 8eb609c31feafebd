import { Module } from '@nestjs/common';
import { PostgresConnector } from './postgres.connector';
import { ToPostgresNode } from './to-postgres.node';

@Module({ providers: [PostgresConnector, ToPostgresNode], exports: [PostgresConnector] })
export class PostgresNodesModule {}
