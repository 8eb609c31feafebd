import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { type Host, PROJECT_ROOT, startHost } from '../support';
import { idOf, toInt, writeDataflow } from './dataflow-files';
import { ask, onHttp, post } from './http-support';

let host: Host;
const scrape = async () => (await ask(host, '/metrics')).text;
const series = (text: string) => text.match(/^dataflow_.*(?= \S+$)/gm);

beforeAll(async () => {
  host = await startHost(['run', writeDataflow({ A: [onHttp('/in'), toInt('$.body.n')] })]);
  for (const n of ['1', '2', 'x']) await post(host, '/test/in', { n });
});

it('gives counters, states and histograms as Prometheus text', async () => {
  const { text, headers } = await ask(host, '/metrics');
  const value = (name: string, more = '') => {
    const start = `dataflow_${name}{tenant="test",dataflow="${'f'.repeat(24)}",pipeline="A",pipeline_id="${idOf('A')}"${more}} `;
    return Number(
      text
        .split('\n')
        .find((line) => line.startsWith(start))
        ?.slice(start.length),
    );
  };
  expect(headers['content-type']).toBe('text/plain; version=0.0.4; charset=utf-8');
  expect([
    value('runs_total', ',outcome="succeeded"'),
    value('records_total', ',outcome="error"'),
    value('node_records_total', ',node="1",node_type="ConvertDataType@1",outcome="output"'),
    value('pipeline_state', ',state="running"'),
    value('pipeline_state', ',state="paused"'),
    value('run_duration_seconds_bucket', ',le="120"'),
    value('run_duration_seconds_bucket', ',le="+Inf"'),
    value('run_duration_seconds_count'),
    value('backlog_messages'),
  ]).toEqual([2, 1, 2, 1, 0, 3, 3, 3, 0]);
  expect(value('run_duration_seconds_sum')).toBeGreaterThan(0);
});

it('has the same series whatever the data', async () => {
  const before = series(await scrape());
  for (const n of ['a', 'b', '7']) await post(host, `/test/in?${n}`, { n });
  expect(series(await scrape())).toEqual(before);
});

it('has every metric that the dashboard, the alert rules and the manual name', async () => {
  const read = (path: string) => readFileSync(join(PROJECT_ROOT, path), 'utf8');
  const queries = [
    ...JSON.parse(read('docker/monitoring/grafana-dashboard.json')).panels.flatMap(({ targets }) => targets),
    ...parse(read('docker/monitoring/alerts.yml')).groups.flatMap(({ rules }) => rules),
  ].map(({ expr }) => expr);
  const named = new Set(
    [...queries, read('docs/monitoring.md')].join().match(/\b(?:dataflow|process|nodejs)_\w+/g),
  );
  const text = await scrape();
  expect(named.size).toBeGreaterThan(12);
  expect([...named].filter((name) => !new RegExp(`^(?:# TYPE )?${name}[{ ]`, 'm').test(text))).toEqual([]);
});
