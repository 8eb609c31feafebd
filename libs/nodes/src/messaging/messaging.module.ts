import { Module } from '@nestjs/common';
import { FromExecutePipelineCommandNode } from './from-execute-pipeline-command.node';
import { FromPipelineDataEventNode } from './from-pipeline-data-event.node';
import { FromPipelineTriggerEventNode } from './from-pipeline-trigger-event.node';
import { FromPollingNode } from './from-polling.node';
import { ToPipelineDataEventNode } from './to-pipeline-data-event.node';

@Module({
  providers: [
    FromExecutePipelineCommandNode,
    FromPipelineDataEventNode,
    FromPipelineTriggerEventNode,
    FromPollingNode,
    ToPipelineDataEventNode,
  ],
})
export class MessagingNodesModule {}
