import { pipelineKey } from '@dataflow-host/event-hub';
import type { RecordCounts } from '@dataflow-host/pipeline';
import { secrets } from '../monitoring/secrets';
import type { DataflowSupervisor } from './dataflow-supervisor';
import type { PipelineStatus, PipelineSupervisor } from './pipeline-supervisor';

/** How a DataFlow fares in this process, as plain data without secrets. */
export interface DataflowSnapshot {
  readonly tenantId: string;
  readonly rtId: string;
  readonly name: string;
  /** Those that run here, and those that were removed and are still stopping. */
  readonly pipelines: readonly PipelineSnapshot[];
}

export interface PipelineSnapshot extends PipelineStatus {
  /** See `pipelineKey`. */
  readonly key: string;
  readonly rtId: string;
  readonly name: string;
  readonly records: RecordCounts;
  readonly runs: { readonly succeeded: number; readonly failed: number; readonly unfinished: number };
}

export function dataflowSnapshot({ definition, pipelines, leaving }: DataflowSupervisor): DataflowSnapshot {
  const { tenantId, rtId, name } = definition;
  return {
    tenantId,
    rtId,
    name,
    pipelines: [...pipelines.values(), ...leaving.keys()].map(pipelineSnapshot),
  };
}

function pipelineSnapshot({
  definition,
  status,
  counters,
  unfinishedRuns,
}: PipelineSupervisor): PipelineSnapshot {
  return {
    key: pipelineKey(definition.address),
    rtId: definition.address.pipelineRtId,
    name: definition.name,
    state: status.state,
    reason: secrets.mask(status.reason),
    records: { ...counters.records },
    runs: { ...counters.runs, unfinished: unfinishedRuns },
  };
}
