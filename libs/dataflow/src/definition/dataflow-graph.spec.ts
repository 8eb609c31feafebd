import fc from 'fast-check';
import { cyclesAmong } from './dataflow-graph';

/** A graph has no cycle if taking away the edges into dead ends leaves none. */
function hasCycle(edges) {
  const live = edges.filter(({ to }) => edges.some(({ from }) => from === to));
  return live.length < edges.length ? hasCycle(live) : edges.length > 0;
}

describe('cyclesAmong', () => {
  it('finds a cycle exactly if there is one, and only real ones', () => {
    fc.assert(
      fc.property(fc.array(fc.record({ from: fc.nat(7), to: fc.nat(7) }), { maxLength: 12 }), (edges) => {
        const cycles = cyclesAmong(edges as any);
        expect(cycles.length > 0).toBe(hasCycle(edges));
        for (const cycle of cycles)
          expect(cycle.map(({ from }) => from)).toEqual(cycle.map((_, i) => cycle.at(i - 1).to));
      }),
      { seed: 3, numRuns: 300 },
    );
  });

  it('keeps to one short cycle per pipeline when all send to all', () => {
    const all = [...Array(200).keys()];
    const edges = all.flatMap((from) => all.filter((to) => to !== from).map((to) => ({ from, to })));
    expect(cyclesAmong(edges as any).map(({ length }) => length)).toEqual(Array(199).fill(2));
  });
});
