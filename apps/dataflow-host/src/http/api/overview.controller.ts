import { hostname } from 'node:os';
import { DataflowHost, secrets } from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { Controller, Get } from '@nestjs/common';
import { version } from '../../../../../package.json';
import { Exposes } from '../../access/access.guard';
import { PipelineDirectory } from '../pipeline-directory';
import type { Overview } from './api-types';
import { dataflowView } from './views';

@Controller('api')
@Exposes('data')
export class OverviewController {
  constructor(
    private readonly host: DataflowHost,
    private readonly hub: EventHub,
    private readonly directory: PipelineDirectory,
  ) {}

  @Get('overview')
  async overview(): Promise<Overview> {
    const pipelines = await this.directory.withFigures();
    const { host, hub } = this;
    const { kind, state, reason } = hub.status;
    return {
      host: {
        version,
        replica: hostname(),
        startedAt: new Date(performance.timeOrigin).toISOString(),
        time: new Date().toISOString(),
        whyNotReady: secrets.mask(host.whyNotReady),
        broker: { kind, state, reason: secrets.mask(reason) },
      },
      dataflows: host.dataflows.map((dataflow) => dataflowView(dataflow, pipelines)),
    };
  }

  @Get('openapi.json')
  async openapi(): Promise<object> {
    return (await import('./openapi')).OPENAPI;
  }
}
