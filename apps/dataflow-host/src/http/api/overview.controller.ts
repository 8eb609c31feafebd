import { hostname } from 'node:os';
import { DataflowHost, secrets } from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { Controller, Get, Query } from '@nestjs/common';
import { version } from '../../../../../package.json';
import { Exposes } from '../../access/access.guard';
import { PipelineDirectory } from '../pipeline-directory';
import type { Overview } from './api-types';
import { dataflowView, REPLICA_ID } from './views';

@Controller('api')
@Exposes('data')
export class OverviewController {
  constructor(
    private readonly host: DataflowHost,
    private readonly hub: EventHub,
    private readonly directory: PipelineDirectory,
  ) {}

  @Get('overview')
  async overview(@Query('brief') brief?: string): Promise<Overview> {
    const pipelines = await this.directory.withFigures();
    const { host, hub } = this;
    const { kind, state, reason } = hub.status;
    const [startedAt, time] = [new Date(performance.timeOrigin).toISOString(), new Date().toISOString()];
    const whyNotReady = secrets.mask(host.whyNotReady);
    const self = {
      id: REPLICA_ID,
      name: hostname(),
      version,
      startedAt,
      time,
      outbox: hub.outbox?.statistics,
    };
    return {
      replicas: [{ ...self, state: whyNotReady ? 'not-ready' : 'ready', reason: whyNotReady }],
      problems: [],
      host: {
        version,
        replica: self.name,
        startedAt,
        time,
        whyNotReady,
        broker: { kind, state, reason: secrets.mask(reason) },
      },
      dataflows: host.dataflows.map((dataflow) => dataflowView(dataflow, pipelines, brief === 'true')),
    };
  }

  @Get('openapi.json')
  async openapi(): Promise<object> {
    return (await import('./openapi')).openApiDocument();
  }
}
