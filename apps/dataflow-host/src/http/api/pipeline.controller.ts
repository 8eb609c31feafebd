import { describeFailure } from '@dataflow-host/dataflow';
import { ConflictException, Controller, Get, HttpCode, Logger, Param, Post } from '@nestjs/common';
import { Exposes } from '../../access/access.guard';
import { PipelineDirectory } from '../pipeline-directory';
import type * as Api from './api-types';
import { nodeTree, pipelineView, runView } from './views';

@Controller('api/pipelines/:id')
@Exposes('data')
export class PipelineController {
  constructor(private readonly directory: PipelineDirectory) {}

  @Get()
  async view(@Param('id') id: string): Promise<Api.PipelineView> {
    return pipelineView(this.directory.find(id, await this.directory.withFigures()));
  }

  @Get('nodes')
  nodes(@Param('id') id: string): Api.NodeTree {
    return nodeTree(this.directory.findHosted(id));
  }

  @Get('runs')
  runs(@Param('id') id: string): Api.RunView[] {
    return this.directory.find(id).hosted?.counters.history.runs.newestFirst().map(runView) ?? [];
  }

  @Get('errors')
  errors(@Param('id') id: string): Api.ErrorView[] {
    return this.directory.find(id).hosted?.counters.history.errors.newestFirst() ?? [];
  }

  @Post('pause')
  @HttpCode(200)
  pause(@Param('id') id: string): Promise<Api.PipelineView> {
    return this.setPaused(id, true);
  }

  @Post('resume')
  @HttpCode(200)
  resume(@Param('id') id: string): Promise<Api.PipelineView> {
    return this.setPaused(id, false);
  }

  private async setPaused(id: string, isPaused: boolean): Promise<Api.PipelineView> {
    const pipeline = this.directory.findHosted(id);
    if (isPaused) pipeline.pause();
    else
      await pipeline.resume().catch((error) => {
        throw new ConflictException(describeFailure(error));
      });
    this.directory.figures.expire();
    new Logger(pipeline.definition.name).log(`${isPaused ? 'Paused' : 'Resumed'}, as the API asked`);
    return this.view(id);
  }
}
