import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { DataflowView, EdgeView } from '@host-api';
import { type Box, type Direction, routeEdges } from './route-edges';

/** With more pipelines than this, cards are small and edges have no words, so that all of them fit. */
const MOST_ROOMY = 8;
const ROOMY = { card: { width: 236, height: 108 }, label: { width: 56, height: 16 }, gap: 20 };
const DENSE = { card: { width: 200, height: 72 }, label: { width: 1, height: 1 }, gap: 12 };
/** Cards grow with the longest name: first in width, up to what a phone has, and then by lines. */
const NAME = { characterWidth: 8.5, lineHeight: 18, otherWidth: 64, widestCard: 320 };

export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly isDense: boolean;
  /** By pipeline id. */
  readonly boxes: ReadonlyMap<string, Box>;
  readonly edges: readonly (EdgeView & { path: string; label: Point })[];
}

export function layOut({ pipelines, edges }: DataflowView, direction: Direction): Layout {
  const isDense = pipelines.length > MOST_ROOMY;
  const { card: smallest, label, gap } = isDense ? DENSE : ROOMY;
  const card = cardFor(Math.max(...pipelines.map(({ name }) => name.length)), smallest);
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: direction, nodesep: gap, edgesep: 10, ranksep: 64, marginx: 20, marginy: 20 });
  for (const { id } of pipelines) graph.setNode(id, { ...card });
  for (const { from, to, kind } of edges) {
    // The main path stays short, and error edges go around it.
    graph.setEdge(from, to, { ...label, labelpos: 'c', weight: kind === 'error' ? 1 : 4 }, kind);
  }
  layout(graph);

  const boxes = new Map(pipelines.map(({ id }) => [id, graph.node(id) as Box]));
  const placed = edges.map((edge) => {
    const { points = [], x = 0, y = 0 } = graph.edge(edge.from, edge.to, edge.kind);
    // Between its ends, dagre's points lie alternately between two ranks and within one.
    const via = points.slice(1, -1).map((point, index) => ({ ...point, isInRank: index % 2 === 1 }));
    return { ...edge, via: via.filter(({ isInRank }) => isInRank || !isDense), label: { x, y } };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, isDense, boxes, edges: routeEdges(placed, boxes, direction) };
}

function cardFor(nameLength: number, { width: leastWidth, height }: Pick<Box, 'width' | 'height'>) {
  const nameWidth = nameLength * NAME.characterWidth;
  const width = Math.min(Math.max(nameWidth + NAME.otherWidth, leastWidth), NAME.widestCard);
  const moreLines = Math.ceil(nameWidth / (width - NAME.otherWidth)) - 1;
  return { width, height: height + moreLines * NAME.lineHeight };
}
