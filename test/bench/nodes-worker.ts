import { loadPipeline } from '../engine/run-pipeline';
import { asReceived, cpuPerCall, execute } from './engine-timing';
import { inputOf, NODE_CASES } from './nodes-cases';

export interface NodesRequest {
  sizes: number[];
  rounds: number;
}

/** By case, size and round: CPU microseconds per item. */
export type NodeSamples = Record<string, number[][]>;

const WARM_UP_MS = 100;
const SAMPLE_MS = 30;

async function main({ sizes, rounds }: NodesRequest): Promise<void> {
  const inputs = sizes.map((size) => asReceived(inputOf(size)));
  const results: NodeSamples = {};
  for (const [name, node] of Object.entries({ 'No node': 'Group@1', ...NODE_CASES })) {
    const pipeline = await loadPipeline(`transformations: [{ type: ${node} }]`);
    await cpuPerCall(() => execute(pipeline, inputs[0]), WARM_UP_MS);
    results[name] = sizes.map(() => []);
    for (const [i, size] of sizes.entries()) {
      for (let round = 0; round < rounds; round++) {
        results[name][i].push((await cpuPerCall(() => execute(pipeline, inputs[i]), SAMPLE_MS)) / size);
      }
    }
  }
  console.log(JSON.stringify(results));
}

void main(JSON.parse(process.argv[2]));
