import { Module } from '@nestjs/common';
import { PostgresNodesModule } from '../postgres/postgres.module';
import { KeySpaces } from './key-spaces';
import { OnceNode } from './once.node';
import { RememberNode } from './remember.node';

@Module({ imports: [PostgresNodesModule], providers: [KeySpaces, OnceNode, RememberNode] })
export class StateNodesModule {}
