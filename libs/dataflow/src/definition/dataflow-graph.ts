import type { Place } from '@dataflow-host/pipeline';
import {
  broadcastTargets,
  type DataflowDefinition,
  findPipeline,
  type PipelineDefinition,
} from './dataflow-definition';

export interface Edge {
  readonly kind: 'event' | 'broadcast' | 'command' | 'error';
  readonly from: PipelineDefinition;
  readonly to: PipelineDefinition;
  readonly isUnconditional: boolean;
  readonly place: Place;
}

/** Every way that data passes between the pipelines, as far as it shows from here. */
export function edgesOf(dataflow: DataflowDefinition): Edge[] {
  return dataflow.pipelines.flatMap((from) => {
    const sends = (from.compiled?.links ?? []).flatMap(
      ({ targetRtId, isAwaited, isUnconditional, place }) => {
        const kind: Edge['kind'] = !targetRtId ? 'broadcast' : isAwaited ? 'command' : 'event';
        const targets = targetRtId
          ? [findPipeline(dataflow, targetRtId) ?? []].flat()
          : broadcastTargets(dataflow, from);
        return targets.map((to): Edge => ({ kind, from, to, isUnconditional, place }));
      },
    );
    const to = from.errorPipelineRtId && findPipeline(dataflow, from.errorPipelineRtId);
    return to ? [...sends, { kind: 'error', from, to, isUnconditional: false, place: from.place }] : sends;
  });
}

/** For each edge that closes a cycle, the edges of that cycle, ending with it. */
export function cyclesAmong(edges: readonly Edge[]): Edge[][] {
  const outgoing = new Map<PipelineDefinition, Edge[]>();
  for (const edge of edges) outgoing.set(edge.from, [...(outgoing.get(edge.from) ?? []), edge]);
  const cycles: Edge[][] = [];
  const visited = new Set<PipelineDefinition>();
  const visit = (pipeline: PipelineDefinition, way: Edge[]): void => {
    if (visited.has(pipeline)) return;
    visited.add(pipeline);
    for (const edge of outgoing.get(pipeline) ?? []) {
      const longer = [...way, edge];
      const start = longer.findIndex(({ from }) => from === edge.to);
      if (start >= 0) cycles.push(longer.slice(start));
      else visit(edge.to, longer);
    }
  };
  for (const pipeline of outgoing.keys()) visit(pipeline, []);
  return cycles;
}
