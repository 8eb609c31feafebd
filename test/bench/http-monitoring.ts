import assert from 'node:assert/strict';
import { onEvent, set, toInt, writeDataflow } from '../e2e/dataflow-files';
import { onHttp, post } from '../e2e/http-support';
import { startHost, tempFolder } from '../support';
import { runBundled } from './engine-bundle';
import type { MonitoringRequest, MonitoringSamples } from './http-monitoring-worker';
import { median } from './statistics';
import type { Row, Suite } from './suite';
import { cpuMs } from './usage';

const NODES = [toInt('$.quantity'), set('$.state', 'checked'), set('$.handled', 'yes')];
const SCRAPE_INTERVAL_MS = 15_000;
const GOAL_PERCENT = 5;

/** In one process and with light nodes, which is where counting weighs most. The nodes' own counts stay on. */
async function counting(quick: boolean): Promise<Row> {
  const request: MonitoringRequest = {
    file: writeDataflow({ A: [onEvent, ...NODES] }),
    stateDir: tempFolder(),
    rounds: quick ? 20 : 100,
  };
  const { on, off } = await runBundled<MonitoringSamples>('http-monitoring-worker', request);
  return {
    Case: 'Counters, latencies and history: one 1 KB event through 3 nodes',
    'CPU, µs': median(on),
    'Without, µs': median(off),
    'Cost, %': 100 * median(on.map((cpu, round) => 1 - off[round] / cpu)),
    'Goal, %': GOAL_PERCENT,
  };
}

async function scraping(quick: boolean): Promise<Row> {
  const names = [...'ABCDEFGHIJ'];
  const file = writeDataflow(Object.fromEntries(names.map((name) => [name, [onHttp(`/${name}`), ...NODES]])));
  const host = await startHost(['run', file]);
  for (const name of names) assert.equal((await post(host, `/test/${name}`)).status, 200);
  assert.equal(await host.status('/metrics'), 200);

  const scrapes = quick ? 30 : 200;
  const before = cpuMs(host.pid);
  for (let scrape = 0; scrape < scrapes; scrape++) assert.equal(await host.status('/metrics'), 200);
  const milliseconds = (cpuMs(host.pid) - before) / scrapes;
  return {
    Case: `A scrape of ${names.length} such pipelines every ${SCRAPE_INTERVAL_MS / 1000} s`,
    'CPU, µs': milliseconds * 1000,
    'Without, µs': null,
    'Cost, %': (100 * milliseconds) / SCRAPE_INTERVAL_MS,
    'Goal, %': GOAL_PERCENT,
  };
}

const cases = { counting, scraping };

export const monitoringSuite: Suite = {
  name: 'monitoring',
  title: 'What monitoring costs',
  cases: Object.keys(cases),
  async run({ quick, wants }) {
    const rows: Row[] = [];
    for (const [name, measure] of Object.entries(cases)) if (wants(name)) rows.push(await measure(quick));
    return rows;
  },
};
