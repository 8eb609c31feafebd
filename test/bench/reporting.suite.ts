import assert from 'node:assert/strict';
import { parse } from 'yaml';
import { executionsOf, spawnAdapter, yamlOf } from '../interop/adapter-host';
import { startController } from '../interop/controller';
import { ON_DATA, sendTo, setTrue, writeDataFlow } from '../interop/data-flow';
import { rtId, TENANT } from '../interop/names';
import { type Host, startHost, startRabbitMq } from '../support';
import { payload } from './broker/cases';
import { interleave } from './statistics';
import type { Suite } from './suite';
import { cpuMs } from './usage';

const [SOURCE, RECEIVER] = [rtId(1), rtId(2)];
const EVENTS = 10_000;
const BODY = payload(1024);

const pipelines = [
  {
    rtId: SOURCE,
    yaml: yamlOf(
      { type: 'FromHttpRequest@1', method: 'Post', path: '/send' },
      {
        type: 'For@1',
        count: EVENTS,
        path: '$.body',
        targetPath: '$.body',
        transformations: [sendTo(RECEIVER)],
      },
      { type: 'SetPrimitiveValue@1', targetPath: '$.body', value: 'sent' },
    ),
  },
  { rtId: RECEIVER, yaml: yamlOf(ON_DATA, setTrue('$.seen')) },
];

async function received(host: Host): Promise<number> {
  const metrics = await (await host.fetch('/metrics')).text();
  const line = metrics
    .split('\n')
    .find((each) => each.includes('_runs_total{') && each.includes(RECEIVER) && each.includes('succeeded'));
  return Number(line!.split(' ').at(-1));
}

async function round(host: Host) {
  const [before, cpuBefore, start] = [await received(host), cpuMs(host.pid), performance.now()];
  const init = { method: 'POST', body: BODY, headers: { 'content-type': 'application/json' } };
  assert.equal((await host.fetch(`/${TENANT}/send`, init)).status, 200);
  await host.waitFor(async () => (await received(host)) === before + EVENTS, { intervalMs: 10 });
  return {
    rate: (EVENTS * 1000) / (performance.now() - start),
    cpu: ((cpuMs(host.pid) - cpuBefore) * 1000) / EVENTS,
  };
}

export const reportingSuite: Suite = {
  name: 'reporting',
  title:
    "What reporting to OctoMesh's controller costs: 1 KB events between two pipelines of one host, over RabbitMQ",
  cases: ['reporting-events'],
  async run({ quick }) {
    const [broker, controller] = await Promise.all([
      startRabbitMq(),
      startController({ deployment: { pipelines } }),
    ]);
    const file = writeDataFlow(pipelines.map(({ rtId, yaml }) => ({ rtId, definition: parse(yaml) })));
    const plain = await startHost(['run', file, '--broker', await broker.newVhost()]);
    const env = {
      DATAFLOW_BROKER_URL: await broker.newVhost(),
      OCTO_ADAPTER__METRICSSAMPLINGINTERVALSECONDS: '',
    };
    const adapter = await spawnAdapter(controller, env);
    await adapter.ready();

    const contenders = [plain, adapter].map((host) => () => round(host));
    await interleave(quick ? 1 : 3, contenders);
    const [without, reporting] = await interleave(quick ? 9 : 31, contenders);
    const reported = executionsOf(await controller.state(), RECEIVER).length;
    assert.ok(reported > 0, 'No run was reported');
    return [
      { Host: 'From files', 'Events/s': without!.rate, 'CPU µs/event': without!.cpu },
      {
        Host: 'As an adapter',
        'Events/s': reporting!.rate,
        'CPU µs/event': reporting!.cpu,
        'Runs reported': reported,
        'Cost (% of the rate; the goal is under 5)': 100 * (1 - reporting!.rate / without!.rate),
      },
    ];
  },
};
