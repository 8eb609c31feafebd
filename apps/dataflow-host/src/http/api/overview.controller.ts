import { DataflowHost, Fleet, secrets } from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { BadRequestException, Controller, Get, Query } from '@nestjs/common';
import { version } from '../../../../../package.json';
import { Exposes } from '../../access/access.guard';
import { PipelineDirectory } from '../pipeline-directory';
import type { Overview, SearchResult } from './api-types';
import { dataflowView } from './views';

@Controller('api')
@Exposes('data')
export class OverviewController {
  constructor(
    private readonly host: DataflowHost,
    private readonly hub: EventHub,
    private readonly fleet: Fleet,
    private readonly directory: PipelineDirectory,
  ) {}

  @Get('overview')
  async overview(@Query('brief') brief?: string): Promise<Overview> {
    const [pipelines, status] = await Promise.all([this.directory.withQueues(), this.fleet.status()]);
    const { transport, replicas } = this.hub;
    return {
      replicas: status.replicas,
      problems: status.problems,
      host: {
        version,
        replica: replicas.self.name,
        startedAt: replicas.self.startedAt,
        time: new Date().toISOString(),
        whyNotReady: secrets.mask(this.host.whyNotReady),
        broker: {
          kind: transport.description,
          state: transport.status.state,
          reason: secrets.mask(transport.status.reason),
        },
      },
      dataflows: this.host.dataflows.map((dataflow) =>
        dataflowView(dataflow, pipelines, status, brief === 'true'),
      ),
    };
  }

  @Get('search')
  async search(@Query('q') query: unknown): Promise<SearchResult> {
    if (typeof query !== 'string' || !query.trim())
      throw new BadRequestException('Give a business key or a trace id, as in ?q=4711');
    const { fleet, host } = this;
    const [found, status] = await Promise.all([
      fleet.view.search(host.dataflows, query.trim()),
      fleet.status(),
    ]);
    const unanswered = status.replicas
      .map(({ id }) => id)
      .filter((id) => !found.answered.some((replica) => replica.id === id));
    return { runs: found.runs, omittedRuns: found.omitted, since: found.since, unanswered };
  }

  @Get('openapi.json')
  async openapi(): Promise<object> {
    return (await import('./openapi')).openApiDocument();
  }
}
