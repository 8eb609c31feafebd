import type { DataflowView } from '@host-api';

/** Laying out more takes seconds, and nobody could read the result. */
const MOST_PIPELINES = 60;
const MOST_EDGES = 150;

/** All of a DataFlow or, of a large one, the pipelines that are nearest to the selected one. */
export function drawnPart(dataflow: DataflowView, selected = dataflow.pipelines[0]?.id): DataflowView {
  const { pipelines, edges } = dataflow;
  if (pipelines.length <= MOST_PIPELINES && edges.length <= MOST_EDGES) return dataflow;
  const near = new Set([selected]);
  const drawn = new Set<(typeof edges)[number]>();
  for (const id of near) {
    for (const edge of edges.filter(({ from, to }) => from === id || to === id)) {
      const other = edge.from === id ? edge.to : edge.from;
      if (drawn.size === MOST_EDGES || (near.size === MOST_PIPELINES && !near.has(other))) continue;
      near.add(other);
      drawn.add(edge);
    }
  }
  return {
    ...dataflow,
    pipelines: pipelines.filter(({ id }) => near.has(id)),
    edges: edges.filter((edge) => drawn.has(edge)),
  };
}
