import { Module } from '@nestjs/common';
import { FromPipelineTriggerEventNode } from './from-pipeline-trigger-event.node';
import { FromPollingNode } from './from-polling.node';
import { FromScheduleNode } from './from-schedule.node';

@Module({ providers: [FromPipelineTriggerEventNode, FromPollingNode, FromScheduleNode] })
export class TimerNodesModule {}
