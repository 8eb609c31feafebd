import {
  activityOf,
  type DataflowDefinition,
  edgesOf,
  type FleetStatus,
  type PipelineDefinition,
  pipelinesThatAnswer,
  reportNodes,
} from '@dataflow-host/dataflow';
import { idOf, type ListedPipeline } from '../pipeline-directory';
import type * as Api from './api-types';

interface Graph {
  readonly edges: readonly Api.EdgeView[];
  readonly answering: ReadonlySet<PipelineDefinition>;
}

/** The console asks every second, and a definition never changes. */
const graphs = new WeakMap<DataflowDefinition, Graph>();

export function dataflowView(
  dataflow: DataflowDefinition,
  pipelines: readonly ListedPipeline[],
  fleet: FleetStatus,
  isBrief: boolean,
): Api.DataflowView {
  return {
    tenantId: dataflow.tenantId,
    rtId: dataflow.rtId,
    name: dataflow.name,
    pipelines: pipelines
      .filter((pipeline) => pipeline.dataflow === dataflow)
      .map((pipeline) => pipelineView(pipeline, fleet, isBrief)),
    edges: graphOf(dataflow).edges,
  };
}

export function pipelineView(
  { dataflow, definition, hosted, queues }: ListedPipeline,
  fleet: FleetStatus,
  isBrief = false,
): Api.PipelineView {
  const { name, address, placement } = definition;
  const { total, shares = [] } = fleet.pipelines.get(idOf(definition)) ?? {};
  return {
    id: idOf(definition),
    rtId: address.pipelineRtId,
    name,
    placement,
    answersCalls: graphOf(dataflow).answering.has(definition),
    total,
    shares,
    replica: hosted && !isBrief ? { ...activityOf(hosted), ...reportNodes(hosted) } : undefined,
    broker: queues && {
      consumers: queues.consumers,
      backlog: queues.backlog + (total?.waiting ?? queues).heldBack,
      redelivery: (total?.waiting ?? queues).redelivering,
      setAside: queues.setAside,
    },
  };
}

function graphOf(dataflow: DataflowDefinition): Graph {
  if (!graphs.has(dataflow)) {
    const edges = edgesOf(dataflow).map(({ kind, from, to }) => ({ kind, from: idOf(from), to: idOf(to) }));
    const distinct = new Map(edges.map((edge) => [JSON.stringify(edge), edge]));
    graphs.set(dataflow, { edges: [...distinct.values()], answering: pipelinesThatAnswer(dataflow) });
  }
  return graphs.get(dataflow)!;
}
