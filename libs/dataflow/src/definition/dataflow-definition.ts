import type { EventStyle, PipelineAddress } from '@dataflow-host/event-hub';
import type { CompiledPipeline, Place, Yaml } from '@dataflow-host/pipeline';

export const EVENT_TRIGGER = 'FromPipelineDataEvent@1';
export const EXECUTE_TRIGGER = 'FromExecutePipelineCommand@1';
export const TICK_TRIGGER = 'FromPipelineTriggerEvent@1';

/** A DataFlow that has loaded, whichever kind of file it came from. */
export interface DataflowDefinition {
  readonly tenantId: string;
  readonly rtId: string;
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
  /** Present if the pipeline runs here. */
  readonly compiled?: CompiledPipeline;
  /** Makes a copy of `compiled` that shares no counts, state or connections with it. */
  readonly compileCopy?: () => CompiledPipeline;
  /** The types of its triggers; unknown for a pipeline that is listed without a definition. */
  readonly triggerTypes?: readonly string[];
  readonly errorPipelineRtId?: string;
  readonly concurrency?: number;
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
      pipeline.placement !== 'disabled' &&
      pipeline.events !== 'none' &&
      listens(pipeline),
  );
}

export function compiledAnew(dataflow: DataflowDefinition): DataflowDefinition {
  const pipelines = dataflow.pipelines.map((pipeline) => ({
    ...pipeline,
    compiled: pipeline.compileCopy?.(),
  }));
  return { ...dataflow, pipelines };
}
