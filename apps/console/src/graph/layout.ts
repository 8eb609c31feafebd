import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { DataflowView, EdgeView } from '@host-api';

export const CARD = { width: 236, height: 108 };
const LABEL = { width: 62, height: 16 };

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** Each pipeline's top left corner, by id. */
  readonly corners: ReadonlyMap<string, Point>;
  readonly edges: readonly (EdgeView & { path: string; label: Point })[];
}

export function layOut({ pipelines, edges }: DataflowView, direction: 'LR' | 'TB'): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: direction, nodesep: 20, edgesep: 14, ranksep: 56, marginx: 16, marginy: 16 });
  for (const { id } of pipelines) graph.setNode(id, { ...CARD });
  for (const { from, to, kind } of edges) {
    // The main path stays straight, and error edges bend around it.
    graph.setEdge(from, to, { ...LABEL, labelpos: 'c', weight: kind === 'error' ? 1 : 4 }, kind);
  }
  layout(graph);

  const cornerOf = ({ x = 0, y = 0 }: NodeLabel) => ({ x: x - CARD.width / 2, y: y - CARD.height / 2 });
  return {
    width: graph.graph().width!,
    height: graph.graph().height!,
    corners: new Map(pipelines.map(({ id }) => [id, cornerOf(graph.node(id))])),
    edges: edges.map((edge) => {
      const { points = [], x = 0, y = 0 } = graph.edge(edge.from, edge.to, edge.kind);
      return { ...edge, path: roundedPath(points), label: { x, y } };
    }),
  };
}

/** A line through `points`, with each corner rounded. */
function roundedPath(points: Point[]): string {
  const at = ({ x, y }: Point) => `${x} ${y}`;
  const toward = (from: Point, to: Point) => {
    const share = Math.min(0.5, 24 / Math.hypot(to.x - from.x, to.y - from.y));
    return at({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
  };
  return points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before) return `M${at(point)}`;
      return after ? `L${toward(point, before)}Q${at(point)} ${toward(point, after)}` : `L${at(point)}`;
    })
    .join('');
}
