import {
  type DataflowDefinition,
  type DataflowHost,
  FiguresCache,
  type HostedPipeline,
  type HostSettings,
  type PipelineDefinition,
} from '@dataflow-host/dataflow';
import type { EventHub, QueueFigures } from '@dataflow-host/event-hub';

export interface ObservedPipeline {
  readonly dataflow: DataflowDefinition;
  readonly definition: PipelineDefinition;
  /** Present if it runs here. */
  readonly hosted?: HostedPipeline;
  readonly figures?: QueueFigures;
}

/** Unique in the host, and safe in a URL. */
export function idOf({ address }: PipelineDefinition): string {
  return `${address.tenantId}.${address.pipelineRtId}`;
}

/** The running host, for the endpoints. As a provider of theirs it would be bootstrapped a second time. */
export class Observed {
  readonly figures: FiguresCache;

  constructor(
    readonly host: DataflowHost,
    readonly hub: EventHub,
    readonly settings: HostSettings,
  ) {
    this.figures = new FiguresCache(host, hub);
  }

  /** All pipelines of all DataFlows, wherever they run. */
  get pipelines(): ObservedPipeline[] {
    const hosted = new Map(this.host.pipelines.map((pipeline) => [idOf(pipeline.definition), pipeline]));
    return this.host.dataflows.flatMap((dataflow) =>
      dataflow.pipelines.map((definition) => ({
        dataflow,
        definition,
        hosted: hosted.get(idOf(definition)),
      })),
    );
  }

  async pipelinesWithFigures(): Promise<ObservedPipeline[]> {
    const figures = await this.figures.read();
    return this.pipelines.map((pipeline) => ({ ...pipeline, figures: figures.get(pipeline.definition) }));
  }
}
