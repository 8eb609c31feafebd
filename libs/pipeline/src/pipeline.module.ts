import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { NodeCatalog } from './compile/node-catalog';
import { PipelineCompiler } from './compile/pipeline-compiler';

@Module({
  imports: [DiscoveryModule],
  providers: [NodeCatalog, PipelineCompiler],
  exports: [NodeCatalog, PipelineCompiler],
})
export class PipelineModule {}
