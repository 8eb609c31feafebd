import type { Point } from '@dagrejs/dagre';

export type Direction = 'LR' | 'TB';

/** `x` and `y` are its centre. */
export interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

interface PlacedEdge {
  readonly from: string;
  readonly to: string;
  /** Where room is kept for the edge. Within a rank it runs past boxes, so it must keep to its lane. */
  readonly via: readonly (Point & { isInRank: boolean })[];
  readonly label: Point;
}

/** The straight end of a line, on which the arrowhead sits. */
const HEAD = 11;

/**
 * Gives each edge an SVG path. Dagre's own lines aim at a box's centre and so cut through its neighbours;
 * these use the sides that face the next rank, and change lanes only between ranks.
 */
export function routeEdges<Edge extends PlacedEdge>(
  edges: readonly Edge[],
  boxes: ReadonlyMap<string, Box>,
  direction: Direction,
): (Edge & { path: string })[] {
  const [along, across, length, breadth] =
    direction === 'LR' ? (['x', 'y', 'width', 'height'] as const) : (['y', 'x', 'height', 'width'] as const);
  const at = (forward: number, sideways: number) =>
    direction === 'LR' ? `${forward} ${sideways}` : `${sideways} ${forward}`;
  const ends = edges
    .filter(({ from, to }) => from !== to)
    .flatMap((edge) => [
      { edge, id: edge.from, next: edge.via[0] ?? boxes.get(edge.to)! },
      { edge, id: edge.to, next: edge.via.at(-1) ?? boxes.get(edge.from)! },
    ])
    .sort((a, b) => a.next[across] - b.next[across]);

  /** The edges at one side of a box are spread along it, in an order in which they do not cross. */
  const port = (edge: Edge, id: string, side: number): [number, number] => {
    const box = boxes.get(id)!;
    const sharing = ends.filter((end) => end.id === id && Math.sign(end.next[along] - box[along]) === side);
    const place = (sharing.findIndex((end) => end.edge === edge) + 0.5) / sharing.length - 0.5;
    return [box[along] + (side * box[length]) / 2, box[across] + place * box[breadth] * 0.8];
  };

  const loop = (box: Box, label: Point) => {
    const [start, end] = [box[along] + 40, box[along] - 40];
    const side = box[across] + box[breadth] / 2;
    const reach = Math.max(label[across], side + HEAD + 8);
    return `M${at(start, side)}L${at(start, reach)}L${at(end, reach)}L${at(end, side)}`;
  };

  return edges.map((edge) => {
    const source = boxes.get(edge.from)!;
    if (edge.from === edge.to) return { ...edge, path: loop(source, edge.label) };
    const heading = Math.sign(boxes.get(edge.to)![along] - source[along]);
    let [forward, sideways] = port(edge, edge.from, heading);
    let path = `M${at(forward, sideways)}`;
    const swerve = (start: number, lane: number, end: number) => {
      const middle = (forward + start) / 2;
      path += `C${at(middle, sideways)} ${at(middle, lane)} ${at(start, lane)}L${at(end, lane)}`;
      [forward, sideways] = [end, lane];
    };
    for (const point of edge.via) {
      const half = point.isInRank ? (heading * source[length]) / 2 : 0;
      swerve(point[along] - half, point[across], point[along] + half);
    }
    const [end, lane] = port(edge, edge.to, -heading);
    swerve(end - heading * HEAD, lane, end);
    return { ...edge, path };
  });
}
