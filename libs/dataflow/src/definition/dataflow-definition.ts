import type { EventStyle, PipelineAddress } from '@dataflow-host/event-hub';
import type { Claim, CompiledPipeline, Link, Path, Place, Problem, Yaml } from '@dataflow-host/pipeline';

export const EVENT_TRIGGER = 'FromPipelineDataEvent@1';
export const EXECUTE_TRIGGER = 'FromExecutePipelineCommand@1';
export const TICK_TRIGGER = 'FromPipelineTriggerEvent@1';

export interface DataflowId {
  readonly tenantId: string;
  readonly rtId: string;
}

/** A DataFlow that has loaded, wherever it came from. It holds nothing that runs, and can be deployed many times. */
export interface DataflowDefinition extends DataflowId {
  readonly name: string;
  readonly place: Place;
  readonly configurations: ReadonlyMap<string, Yaml>;
  readonly pipelines: readonly PipelineDefinition[];
}

export interface PipelineDefinition {
  readonly name: string;
  readonly address: PipelineAddress;
  readonly place: Place;
  readonly placement: 'here' | 'elsewhere' | 'disabled';
  /** Present if the pipeline runs here and has no errors. Each call makes nodes with counts and state of their own. */
  readonly compile?: () => CompiledPipeline;
  /** What is wrong with its own nodes. */
  readonly errors: readonly Problem[];
  /** What its nodes send. Like the next two, known only if it runs here. */
  readonly links: readonly Link[];
  readonly claims: readonly (Claim & { readonly place: Place })[];
  /** A node writes configurations into the document. */
  readonly revealsConfigurations: boolean;
  /** The types of its triggers; unknown for a pipeline that is listed without a definition. */
  readonly triggerTypes?: readonly string[];
  readonly errorPipelineRtId?: string;
  /** Known only as a target of a pipeline that a controller has deployed, so no broadcast goes to it. */
  readonly isUnlisted?: boolean;
  readonly concurrency?: number;
  /** Milliseconds after which a failed event comes back. */
  readonly redelivery?: readonly number[];
  readonly orderBy?: Path;
  readonly partitions?: number;
  /** Where a run's document names the thing that it is about. */
  readonly businessKey?: Path;
  /** Absent: the host's default. */
  readonly events?: EventStyle | 'none';
  readonly schedules: readonly string[];
  /** Compared at a reload: what has not changed keeps running. */
  readonly fingerprints: { readonly triggers: string; readonly transformations: string };
}

/** Whether commands, and events too unless `events: none`, have a receiver in the pipeline. */
export function listens(pipeline: PipelineDefinition): boolean {
  return pipeline.triggerTypes?.includes(EVENT_TRIGGER) ?? true;
}

export function broadcastTargets(
  dataflow: DataflowDefinition,
  sender: PipelineDefinition,
): PipelineDefinition[] {
  return dataflow.pipelines.filter(
    (pipeline) =>
      pipeline !== sender &&
      !pipeline.isUnlisted &&
      pipeline.placement !== 'disabled' &&
      pipeline.events !== 'none' &&
      listens(pipeline),
  );
}

/** No other pipeline of the DataFlow, on any host, has or may have a trigger of this type. */
export function isSoleWithTrigger<Pipeline extends Pick<PipelineDefinition, 'placement' | 'triggerTypes'>>(
  pipelines: readonly Pipeline[],
  pipeline: Pipeline,
  type: string,
): boolean {
  return pipelines.every(
    (other) =>
      other === pipeline || other.placement === 'disabled' || other.triggerTypes?.includes(type) === false,
  );
}

/** Ignores letter case, as `pipelineKey` does. */
export function dataflowKey({ tenantId, rtId }: DataflowId): string {
  return `${tenantId} ${rtId}`.toLowerCase();
}
