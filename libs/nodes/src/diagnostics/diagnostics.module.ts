import { Module } from '@nestjs/common';
import { LoggerNode } from './logger.node';
import { PrintDebugNode } from './print-debug.node';
import { SetPipelineExecutionResultNode } from './set-pipeline-execution-result.node';

@Module({ providers: [LoggerNode, PrintDebugNode, SetPipelineExecutionResultNode] })
export class DiagnosticNodesModule {}
