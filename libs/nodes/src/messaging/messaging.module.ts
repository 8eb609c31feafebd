import { Module } from '@nestjs/common';
import { FromExecutePipelineCommandNode } from './from-execute-pipeline-command.node';
import { FromPipelineDataEventNode } from './from-pipeline-data-event.node';
import { ToPipelineDataEventNode } from './to-pipeline-data-event.node';

@Module({
  providers: [FromExecutePipelineCommandNode, FromPipelineDataEventNode, ToPipelineDataEventNode],
})
export class MessagingNodesModule {}
