import { Module } from '@nestjs/common';
import { OverviewController } from './overview.controller';
import { PipelineController } from './pipeline.controller';

/** The inspection API, under `/api`. */
@Module({ controllers: [OverviewController, PipelineController] })
export class DataflowApiModule {}
