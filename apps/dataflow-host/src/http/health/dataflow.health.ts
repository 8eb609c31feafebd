import { DataflowHost, listens, secrets } from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { Injectable, Optional } from '@nestjs/common';
import type { HealthIndicatorResult } from '@nestjs/terminus';
import { AdapterStatus } from '../../adapter/adapter-status';
import { idOf, type ListedPipeline, PipelineDirectory } from '../pipeline-directory';

type Indicator = HealthIndicatorResult[string];

const OWN_KEYS = ['host', 'broker', 'outbox', 'controller'];

/** Each method is a health indicator, for `HealthCheckService.check` of Terminus. */
@Injectable()
export class DataflowHealthIndicator {
  constructor(
    private readonly host: DataflowHost,
    private readonly hub: EventHub,
    private readonly directory: PipelineDirectory,
    @Optional() private readonly adapter?: AdapterStatus,
  ) {}

  /** Up when the broker is connected and every pipeline has started. It answers from memory. */
  isReady(key = 'host'): HealthIndicatorResult {
    const { whyNotReady } = this.host;
    return { [key]: indicator(!whyNotReady, whyNotReady) };
  }

  broker(key = 'broker'): HealthIndicatorResult {
    const { transport } = this.hub;
    const status = { kind: transport.description, ...transport.status };
    return { [key]: { ...status, ...indicator(status.state === 'connected', status.reason) } };
  }

  /** Absent without an outbox. It is down when it holds sources back, or the broker refuses its messages. */
  outbox(key = 'outbox'): HealthIndicatorResult {
    if (!this.hub.outbox) return {};
    const { problem, ...statistics } = this.hub.outbox.statistics;
    return { [key]: { ...indicator(!problem, problem), ...statistics } };
  }

  /** Absent unless the host is an OctoMesh adapter. Up while it is registered, and all that is deployed to it runs. */
  controller(key = 'controller'): HealthIndicatorResult {
    if (!this.adapter) return {};
    const { status, holdsConnection, problems } = this.adapter;
    const reason = problems.join('\n') || undefined;
    return { [key]: { ...indicator(!reason, reason), isRegistered: status.isRegistered, holdsConnection } };
  }

  /** An entry for each pipeline, by name. It is down while the pipeline's work is held up. */
  async pipelines(): Promise<HealthIndicatorResult> {
    const entries = new Map<string, Indicator>();
    for (const pipeline of await this.directory.withQueues()) {
      const { name, placement } = pipeline.definition;
      if (placement === 'disabled') continue;
      const isTaken = entries.has(name) || OWN_KEYS.includes(name);
      entries.set(isTaken ? `${name} (${idOf(pipeline.definition)})` : name, pipelineIndicator(pipeline));
    }
    return Object.fromEntries(entries);
  }
}

function indicator(isUp: boolean, reason: string | undefined): Indicator {
  return { status: isUp ? 'up' : 'down', reason: secrets.mask(reason) };
}

function pipelineIndicator({ dataflow, definition, hosted, queues }: ListedPipeline): Indicator {
  const { state = 'elsewhere', reason } = hosted?.status ?? {};
  const isWorking = state === 'running' || state === 'standing-by' || state === 'elsewhere';
  const isStranded = isWorking && listens(definition) && queues?.consumers === 0 && queues.backlog > 0;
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
    ...queues,
    sources,
    sinks,
  };
}
