import { Module } from '@nestjs/common';
import { OverviewController } from './overview.controller';
import { PipelineController } from './pipeline.controller';
import { SetAsideController } from './set-aside.controller';
import { TrialController } from './trial.controller';

/** The inspection API, under `/api`. */
@Module({ controllers: [OverviewController, PipelineController, SetAsideController, TrialController] })
export class DataflowApiModule {}
