import { Module } from '@nestjs/common';
import { FromDirectoryNode } from './from-directory.node';

@Module({ providers: [FromDirectoryNode] })
export class FileNodesModule {}
