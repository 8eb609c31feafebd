import { listens, secrets } from '@dataflow-host/dataflow';
import { AccessPolicy } from '../access/access-policy';
import { Controller, Get, Req, Res, ServiceUnavailableException } from '@nestjs/common';
import { type HealthCheckResult, HealthCheckService, type HealthIndicatorResult } from '@nestjs/terminus';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Exposes } from './access.guard';
import { idOf, Observed, type ObservedPipeline } from './observed';

type Indicator = HealthIndicatorResult[string];

@Controller('health')
@Exposes('figures')
export class HealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly observed: Observed,
    private readonly access: AccessPolicy,
  ) {}

  /** Reasons name servers and files, so those without full access get the status alone. */
  @Get()
  async report(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const indicators = await this.indicators();
    const result = await this.health.check([() => indicators]).catch((error: unknown) => {
      if (error instanceof ServiceUnavailableException) return error.getResponse() as HealthCheckResult;
      throw error;
    });
    const { status } = result;
    reply
      .code(status === 'ok' ? 200 : 503)
      .send(this.access.refusal(request.headers, 'data') ? { status } : result);
  }

  private async indicators(): Promise<HealthIndicatorResult> {
    const pipelines = await this.observed.pipelinesWithFigures();
    const { whyNotReady } = this.observed.host;
    const broker = this.observed.hub.status;
    const indicators = new Map([
      ['host', indicator(!whyNotReady, whyNotReady)],
      ['broker', { ...broker, ...indicator(broker.state === 'connected', broker.reason) }],
    ]);
    for (const pipeline of pipelines) {
      const { name, placement } = pipeline.definition;
      if (placement === 'disabled') continue;
      const key = indicators.has(name) ? `${name} (${idOf(pipeline.definition)})` : name;
      indicators.set(key, pipelineIndicator(pipeline));
    }
    return Object.fromEntries(indicators);
  }
}

function indicator(isUp: boolean, reason: string | undefined): Indicator {
  return { status: isUp ? 'up' : 'down', reason: secrets.mask(reason) };
}

function pipelineIndicator({ dataflow, definition, hosted, figures }: ObservedPipeline): Indicator {
  const { state = 'elsewhere', reason } = hosted?.status ?? {};
  const isWorking = state === 'running' || state === 'standing-by' || state === 'elsewhere';
  const isStranded = isWorking && listens(definition) && figures?.consumers === 0 && figures.backlog > 0;
  const sources = hosted?.triggers.map(({ node, source }) => ({
    node: node.label,
    state: node.outage === undefined ? source.state : 'outage',
    reason: secrets.mask(node.outage ?? source.reason),
  }));
  const sinks = hosted?.compiled.nodes
    .flatMap((node) => node.flatten())
    .filter(({ definition, outage }) => definition.isSink || outage !== undefined)
    .map(({ label, outage }) => ({
      node: label,
      state: outage === undefined ? 'running' : 'outage',
      reason: secrets.mask(outage),
    }));
  return {
    ...indicator(isWorking && !isStranded, isStranded ? 'Events wait, and no consumer takes them' : reason),
    dataflow: dataflow.name,
    rtId: definition.address.pipelineRtId,
    state,
    ...figures,
    sources,
    sinks,
  };
}
