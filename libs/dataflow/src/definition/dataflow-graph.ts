import type { Link, Place } from '@dataflow-host/pipeline';
import { broadcastTargets, type DataflowDefinition, type PipelineDefinition } from './dataflow-definition';
import { findPipeline } from './find-pipeline';

export interface Edge {
  readonly kind: 'event' | 'broadcast' | 'command' | 'error';
  readonly from: PipelineDefinition;
  readonly to: PipelineDefinition;
  readonly isUnconditional: boolean;
  readonly place: Place;
}

/** Every way that data passes between the pipelines, as far as it shows from here. */
export function edgesOf(dataflow: DataflowDefinition): Edge[] {
  return dataflow.pipelines.flatMap((from) => edgesFrom(dataflow, from));
}

/** The pipelines that callers wait for, over HTTP or by command. A pause makes those callers' work fail. */
export function pipelinesThatAnswer(dataflow: DataflowDefinition): Set<PipelineDefinition> {
  return new Set([
    ...edgesOf(dataflow).flatMap(({ kind, to }) => (kind === 'command' ? to : [])),
    ...dataflow.pipelines.filter(({ triggerTypes }) =>
      triggerTypes?.some((type) => type.startsWith('FromHttpRequest@')),
    ),
  ]);
}

export function edgesFrom(dataflow: DataflowDefinition, from: PipelineDefinition): Edge[] {
  const sends = from.links.flatMap((link) => edgesOfLink(dataflow, from, link));
  const to = from.errorPipelineRtId && findPipeline(dataflow, from.errorPipelineRtId);
  return to ? [...sends, { kind: 'error', from, to, isUnconditional: false, place: from.place }] : sends;
}

/** The pipelines that what `pipeline` sends can lead to a run of. It is among them if it lies on a cycle. */
export function downstreamOf(
  dataflow: DataflowDefinition,
  pipeline: PipelineDefinition,
): PipelineDefinition[] {
  const reached = new Set(edgesFrom(dataflow, pipeline).map(({ to }) => to));
  for (const next of reached) for (const { to } of edgesFrom(dataflow, next)) reached.add(to);
  return [...reached];
}

function edgesOfLink(dataflow: DataflowDefinition, from: PipelineDefinition, link: Link): Edge[] {
  const { targetRtId, isAwaited, isUnconditional, place } = link;
  const edge = (kind: Edge['kind'], to: PipelineDefinition): Edge => ({
    kind,
    from,
    to,
    isUnconditional,
    place,
  });
  if (!targetRtId) return broadcastTargets(dataflow, from).map((to) => edge('broadcast', to));
  const target = findPipeline(dataflow, targetRtId);
  return target ? [edge(isAwaited ? 'command' : 'event', target)] : [];
}

/** Some cycles, if there are any: at most one for each pipeline, the shortest that it is found to close. */
export function cyclesAmong(edges: readonly Edge[]): Edge[][] {
  const outgoing = new Map<PipelineDefinition, Edge[]>(edges.map(({ from }) => [from, []]));
  for (const edge of edges) outgoing.get(edge.from)!.push(edge);
  const cycles: Edge[][] = [];
  const way: Edge[] = [];
  /** How far along `way` a pipeline is; -1 once it is left behind. */
  const depths = new Map<PipelineDefinition, number>();
  const visit = (pipeline: PipelineDefinition): void => {
    if (depths.has(pipeline)) return;
    depths.set(pipeline, way.length);
    let closing: { edge: Edge; start: number } | undefined;
    for (const edge of outgoing.get(pipeline) ?? []) {
      const start = depths.get(edge.to) ?? -1;
      if (start > (closing?.start ?? -1)) closing = { edge, start };
      way.push(edge);
      visit(edge.to);
      way.pop();
    }
    if (closing) cycles.push([...way.slice(closing.start), closing.edge]);
    depths.set(pipeline, -1);
  };
  for (const pipeline of outgoing.keys()) visit(pipeline);
  return cycles;
}
