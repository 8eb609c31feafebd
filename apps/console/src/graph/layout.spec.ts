import fc from 'fast-check';
import { layOut } from './layout';

const dataflows = fc.integer({ min: 1, max: 12 }).chain((size) => {
  const id = fc.nat(size - 1).map((index) => `p${index}`);
  const edge = fc.record({
    from: id,
    to: id,
    kind: fc.constantFrom('event', 'broadcast', 'command', 'error'),
  });
  return fc.record({
    pipelines: fc.constant(Array.from({ length: size }, (_, index) => ({ id: `p${index}` }))),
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
