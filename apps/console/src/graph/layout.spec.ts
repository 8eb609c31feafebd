import fc from 'fast-check';
import { drawnPart } from './drawn-part';
import { layOut } from './layout';

const dataflows = fc.integer({ min: 1, max: 12 }).chain((size) => {
  const id = fc.nat(size - 1).map((index) => `p${index}`);
  const edge = fc.record({
    from: id,
    to: id,
    kind: fc.constantFrom('event', 'broadcast', 'command', 'error'),
  });
  return fc.record({
    pipelines: fc.constant(
      Array.from({ length: size }, (_, index) => ({ id: `p${index}`, name: 'Name'.repeat(index * 2 + 1) })),
    ),
    edges: fc.uniqueArray(edge, { selector: (edge) => JSON.stringify(edge), maxLength: 24, size: 'max' }),
  });
});

it('places any DataFlow, with loops, cycles and parallel edges, inside its bounds', () => {
  fc.assert(
    fc.property(dataflows, fc.constantFrom('LR', 'TB'), (dataflow, direction) => {
      const { width, height, boxes, edges } = layOut(dataflow, direction);
      const points = [
        ...[...boxes.values()].map(({ x, y }) => [x, y]),
        ...edges.flatMap(({ path }) =>
          path.match(/[^MLC ]+ [^MLC ]+/g).map((pair) => pair.split(' ').map(Number)),
        ),
      ];
      expect(points.filter(([x, y]) => !(x >= 0 && x <= width && y >= 0 && y <= height))).toEqual([]);
      expect(edges).toHaveLength(dataflow.edges.length);
    }),
    { seed: 7, numRuns: 60 },
  );
});

it('draws the surroundings of the selected pipeline of a large DataFlow', () => {
  const pipelines = Array.from({ length: 500 }, (_, index) => ({ id: index }));
  const edges = pipelines.slice(1).map(({ id }) => ({ from: id - 1, to: id }));
  const part = drawnPart({ pipelines, edges }, 300);
  expect([part.pipelines[0].id, part.pipelines.at(-1).id, part.edges.length]).toEqual([270, 329, 59]);
});
