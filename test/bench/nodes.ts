import { runBundled } from './engine-bundle';
import type { NodeSamples, NodesRequest } from './nodes-worker';
import { median } from './statistics';
import type { Suite } from './suite';

export const nodesSuite: Suite = {
  name: 'nodes',
  title: 'Nodes: CPU time per item, JSON text in to JSON text out',
  cases: ['each-node'],
  async run({ quick }) {
    const request: NodesRequest = { sizes: [10, 100_000], rounds: quick ? 1 : 5 };
    return Object.entries(await runBundled<NodeSamples>('nodes-worker', request)).map(([name, samples]) => {
      const [small, large] = samples.map(median);
      return { Node: name, '10 items, µs': small, '100,000 items, µs': large, Growth: large / small };
    });
  },
};
