import { PipelineModule } from '@dataflow-host/pipeline';
import { Module } from '@nestjs/common';
import { DataflowLoader } from './definition/dataflow-loader';

/** Loads and compiles files, and starts nothing. */
@Module({ imports: [PipelineModule], providers: [DataflowLoader], exports: [DataflowLoader, PipelineModule] })
export class LoaderModule {}
