import { hostname } from 'node:os';
import { secrets } from '@dataflow-host/dataflow';
import { Controller, Get } from '@nestjs/common';
import { version } from '../../../../../package.json';
import { Observed } from '../observed';
import type { Overview } from './api-types';
import { OPENAPI } from './openapi';
import { dataflowView } from './views';

@Controller('api')
export class OverviewController {
  constructor(private readonly observed: Observed) {}

  @Get('overview')
  async overview(): Promise<Overview> {
    const pipelines = await this.observed.pipelinesWithFigures();
    const { host, hub } = this.observed;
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
  openapi(): object {
    return OPENAPI;
  }
}
