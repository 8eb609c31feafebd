import { runBundled } from './engine-bundle';
import type { EngineRequest, EngineSamples } from './engine-worker';
import { WORKLOADS } from './engine-workloads';
import { median } from './statistics';
import type { Row, Suite } from './suite';

const cases = Object.keys(WORKLOADS);

export const engineSuite: Suite = {
  name: 'engine',
  title:
    'Engine: JSON text in to JSON text out, where U is the CPU time of JSON.stringify(JSON.parse(input))',
  cases,
  async run({ quick, wants }) {
    const request: EngineRequest = {
      workloads: cases.filter(wants),
      rounds: quick ? 5 : 9,
      sampleMs: quick ? 30 : 100,
    };
    return (await runBundled<EngineSamples[]>('engine-worker', request)).map(toRow);
  },
};

function toRow({ workload, variant, bytes, engine, unit }: EngineSamples): Row {
  const { budget, dotnet } = WORKLOADS[workload];
  const isPlain = variant === 'plain';
  return {
    Workload: workload,
    Input: variant,
    Bytes: bytes,
    'CPU µs': median(engine),
    U: median(engine.map((microseconds, round) => microseconds / unit[round])),
    'Budget U': isPlain ? budget : budget * 2,
    '.NET U, recorded': isPlain ? dotnet : null,
  };
}
