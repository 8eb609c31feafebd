import { HOST_SETTINGS, type HostSettings, runTrial } from '@dataflow-host/dataflow';
import { Body, Controller, HttpCode, Inject, Param, Post } from '@nestjs/common';
import { Exposes } from '../../access/access.guard';
import { PipelineDirectory } from '../pipeline-directory';
import type * as Api from './api-types';
import { parseInput } from './parse-input';
import { SchemaPipe } from './schema.pipe';

@Controller('api/pipelines/:id/trial')
@Exposes('data')
export class TrialController {
  constructor(
    private readonly directory: PipelineDirectory,
    @Inject(HOST_SETTINGS) private readonly settings: HostSettings,
  ) {}

  @Post()
  @HttpCode(200)
  trial(
    @Param('id') id: string,
    @Body(new SchemaPipe('TrialRequest')) { input }: Api.TrialRequest,
  ): Promise<Api.TrialResult> {
    const { definition } = this.directory.findHosted(id);
    const document = parseInput(input, this.settings);
    return runTrial(definition.compile!(), document);
  }
}
