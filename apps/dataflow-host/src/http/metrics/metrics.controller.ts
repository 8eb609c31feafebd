import { DataflowHost } from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { Controller, Get, Header, Optional } from '@nestjs/common';
import { Exposes } from '../../access/access.guard';
import { AdapterStatus } from '../../adapter/adapter-status';
import { PipelineDirectory } from '../pipeline-directory';
import { metricFamilies } from './metric-families';

/** A scrape must have the gauges of all pipelines. Prometheus waits 10 s by default. */
const FIRST_STATISTICS_MS = 8000;

@Controller('metrics')
@Exposes('figures')
export class MetricsController {
  constructor(
    private readonly host: DataflowHost,
    private readonly hub: EventHub,
    private readonly directory: PipelineDirectory,
    @Optional() private readonly adapter?: AdapterStatus,
  ) {}

  /** Runs keep plain counts. They become metrics only here, so a scrape is all that metrics cost. */
  @Get()
  @Header('content-type', 'text/plain; version=0.0.4; charset=utf-8')
  async scrape(): Promise<string> {
    const { prometheusText } = await import('./prometheus-text');
    return prometheusText(
      metricFamilies(this.host, this.hub, await this.directory.withQueues(FIRST_STATISTICS_MS), this.adapter),
    );
  }
}
