import { Fleet } from '@dataflow-host/dataflow';
import { ConflictException, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { Exposes } from '../../access/access.guard';
import { PipelineDirectory } from '../pipeline-directory';
import type * as Api from './api-types';
import { pipelineView } from './views';

/** Each answer covers all replicas, so it does not matter which one a load balancer picks. */
@Controller('api/pipelines/:id')
@Exposes('data')
export class PipelineController {
  constructor(
    private readonly fleet: Fleet,
    private readonly directory: PipelineDirectory,
  ) {}

  @Get()
  async view(@Param('id') id: string): Promise<Api.PipelineView> {
    this.directory.statistics.expire(this.directory.find(id).definition);
    const [pipelines, status] = await Promise.all([this.directory.withQueues(), this.fleet.status()]);
    return pipelineView(this.directory.find(id, pipelines), status);
  }

  @Get('nodes')
  async nodes(@Param('id') id: string): Promise<Api.NodeTree> {
    const { address, name } = this.directory.find(id).definition;
    const tree = await this.fleet.view.nodes(address);
    if (!tree) throw new ConflictException(`No replica runs ${name}`);
    return tree;
  }

  @Get('runs')
  runs(@Param('id') id: string): Promise<Api.RunView[]> {
    return this.fleet.view.runs(this.directory.find(id).definition.address);
  }

  @Get('errors')
  errors(@Param('id') id: string): Promise<Api.ErrorView[]> {
    return this.fleet.view.errors(this.directory.find(id).definition.address);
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
    const { definition, hosted } = this.directory.find(id);
    // A .NET adapter knows nothing of a pause, so to accept one would mislead.
    if (!hosted && !(await this.view(id)).total)
      throw new ConflictException(`${definition.name} does not run here, nor in another replica`);
    await this.fleet.setPaused(definition.address, isPaused);
    return this.view(id);
  }
}
