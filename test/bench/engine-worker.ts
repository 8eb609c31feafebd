import { tuneCollector } from '../../apps/dataflow-host/src/v8-flags';
import { loadPipeline } from '../engine/run-pipeline';
import { asReceived, cpuPerCall, execute } from './engine-timing';
import { readWorkload, sha256, VARIANTS, WORKLOADS } from './engine-workloads';

export interface EngineRequest {
  workloads: string[];
  rounds: number;
  sampleMs: number;
}

/** CPU microseconds per call, by round. */
export interface EngineSamples {
  workload: string;
  variant: string;
  bytes: number;
  engine: number[];
  unit: number[];
}

const WARM_UP_ROUNDS = 2;

async function prepare(workload: string) {
  const { yaml, template } = readWorkload(workload);
  const { digest, model } = WORKLOADS[workload];
  const pipeline = await loadPipeline(yaml);
  return Promise.all(
    Object.entries(VARIANTS).map(async ([variant, write]) => {
      const input = asReceived(write(template));
      const output = await execute(pipeline, input);
      const isRight =
        sha256(JSON.stringify(JSON.parse(output))) === sha256(JSON.stringify(model(JSON.parse(input)))) &&
        (variant !== 'plain' || sha256(output) === digest);
      if (!isRight) throw new Error(`The output of ${workload} (${variant}) is wrong`);
      const samples: EngineSamples = {
        workload,
        variant,
        bytes: Buffer.byteLength(input),
        engine: [],
        unit: [],
      };
      return { samples, pipeline, input };
    }),
  );
}

/** All cases share one process and take turns, so none has the engine optimized for itself alone. */
async function main({ workloads, rounds, sampleMs }: EngineRequest): Promise<void> {
  tuneCollector();
  const cases = (await Promise.all(workloads.map(prepare))).flat();
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    for (const { samples, pipeline, input } of cases) {
      const unit = await cpuPerCall(() => JSON.stringify(JSON.parse(input)), sampleMs);
      const engine = await cpuPerCall(() => execute(pipeline, input), sampleMs);
      if (round < 0) continue;
      samples.unit.push(unit);
      samples.engine.push(engine);
    }
  }
  console.log(JSON.stringify(cases.map(({ samples }) => samples)));
}

void main(JSON.parse(process.argv[2]));
