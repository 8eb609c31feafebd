import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import {
  eventually,
  LOOPBACK,
  newVhost,
  onCleanUp,
  runCli,
  spawnHost,
  startHost,
  startProxy,
  tempFolder,
  waitFor,
} from '../support';
import { call, onEvent, said, say, send, toInt, writeDataflow } from './dataflow-files';
import { control, stateOf } from './outages';

const TRACE = 'a1'.repeat(16);
const onPost = { type: 'FromHttpRequest@1', method: 'Post', path: '/in' };
const post = (url, body, headers = {}) =>
  fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });

async function listen(server) {
  await once(server.listen(0, LOOPBACK), 'listening');
  onCleanUp(() => void server.close().closeAllConnections());
  return `http://${LOOPBACK}:${server.address().port}`;
}

/** Serves the hosts in turn below `/plant/`, as an ingress does. */
async function roundRobin(hosts) {
  let turn = 0;
  const server = createServer((incoming, response) => {
    const { method, headers } = incoming;
    const target = hosts[turn++ % hosts.length].url + incoming.url.slice('/plant'.length);
    const forward = request(target, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(forward.on('error', () => response.writeHead(502).end()));
  });
  return `${await listen(server)}/plant`;
}

it('three replicas behind a proxy answer, pause and search as one, and miss one that is silent', async () => {
  const env = { DATAFLOW_BROKER_URL: await newVhost() };
  const silentServer = await listen(createServer(() => {}));
  const hang = { type: 'ToWebhook@1', uri: silentServer };
  const file = writeDataflow({
    W: { businessKey: '$.body.order', nodes: [onPost, call('C'), send('A', { path: '$.body.item' })] },
    A: [
      onEvent,
      toInt('$.n'),
      say('A'),
      { type: 'If@1', path: '$.hang', value: 'yes', transformations: [hang] },
    ],
    C: [onEvent],
  });
  const start = () => startHost(['run', file, '--shutdown-timeout', '0'], env);
  const hosts = await Promise.all([start(), start(), start()]);
  const url = await roundRobin(hosts);
  const api = async (path) => (await fetch(`${url}/api/${path}`)).json();
  const order = (order, item, headers?) => post(`${url}/test/in`, { order, item }, headers);
  const cli = (...args) => runCli(args, { env });
  const status = async () => JSON.parse((await cli('status', file, '--json')).stdout);
  const fromEach = (check) => eventually(async () => void (await check(), await check(), await check()));

  await order(4711, { n: '1' }, { traceparent: `00-${TRACE}-${'b'.repeat(16)}-01` });
  await order(47, { n: 'many' });
  await order('Ü-9', { n: '3', hang: 'yes' });
  await fromEach(async () => {
    const { replicas, dataflows } = await api('overview');
    const [W, A] = dataflows[0].pipelines;
    expect(replicas.map(({ state }) => state)).toEqual(['ready', 'ready', 'ready']);
    expect(W.shares.map(({ records }) => records.input)).toEqual([1, 1, 1]);
    expect(A.total).toMatchObject({
      records: { input: 2, error: 1 },
      runs: { unfinished: 1 },
      heldRecords: 1,
    });
    expect(A.total.oldestRunSeconds).toBeGreaterThan(0);
    expect(await api('pipelines/A/errors')).toMatchObject([{ businessKey: '47', fate: 'set-aside' }]);
    expect((await api('pipelines/W/nodes')).nodes[0].counts.input).toBe(3);
    expect((await api('pipelines/A/runs'))[0]).toMatchObject({ outcome: 'unfinished', businessKey: 'Ü-9' });
  });
  const way = async (q) =>
    (await api(`search?q=${q}`)).runs.map((run) => `${run.businessKey} ${run.outcome}`);
  expect(await way('4711')).toEqual(Array(3).fill('4711 succeeded'));
  expect(await way(TRACE)).toEqual(Array(3).fill('4711 succeeded'));
  expect(await way('471')).toEqual([]);
  expect((await cli('search', file, '47')).stdout).toMatch(
    / W .* succeeded.*\n.* C .*\n.* A .* failed .*many/,
  );
  expect(
    hosts.flatMap((host) => host.logLines(/«A».*"businessKey":"4711"|"businessKey":"4711".*«A»/)),
  ).toHaveLength(1);

  expect(await cli('pause', file, 'A')).toMatchObject({
    stdout: expect.stringContaining('on 3 replicas'),
    stderr: expect.not.stringContaining('warn'),
  });
  expect(await Promise.all(hosts.map((host) => stateOf(host, 'A')))).toEqual(['paused', 'paused', 'paused']);
  await hosts[0].stop();
  hosts[0] = await start();
  await order(5, { n: '5' });
  const paused = await status();
  expect(paused.replicas).toHaveLength(3);
  expect(paused.pipelines[1]).toMatchObject({ name: 'A', state: 'paused', setAside: 1 });
  expect(paused.pipelines[1].queued).toBeGreaterThan(0);
  await post(`${url}/api/pipelines/A/resume`, {});
  await fromEach(async () => expect(await way('5')).toHaveLength(3));

  expect((await cli('pause', file, 'C')).stderr).toContain('C answers calls');
  hosts.pop().process.kill('SIGKILL');
  await eventually(async () =>
    expect((await status()).replicas.map(({ state }) => state).sort()).toEqual(['ready', 'ready', 'silent']),
  );
}, 120_000);

it('keeps a pause without a broker, from the command line and through a restart', async () => {
  const env = { DATAFLOW_STATE_DIR: tempFolder() };
  const file = writeDataflow({ W: [onPost] });
  const first = await startHost(['run', file], env);
  await runCli(['pause', file, 'W'], { env });
  await first.waitFor(async () => (await stateOf(first, 'W')) === 'paused');
  await first.stop();

  const host = await startHost(['run', file], env);
  expect((await post(`${host.url}/test/in`, {})).status).toBe(503);
  expect(await control(host, 'resume', 'W')).toBe('running');
  expect((await post(`${host.url}/test/in`, {})).status).toBe(200);
  await host.stop();
});

it('pauses while the broker is away, stores that later, and remembers it when it starts without the broker', async () => {
  const url = await newVhost();
  const proxy = await startProxy(url);
  const env = { DATAFLOW_BROKER_URL: proxy.through(url), DATAFLOW_STATE_DIR: tempFolder() };
  const file = writeDataflow({ W: [onPost] });
  const [host, other] = await Promise.all([
    startHost(['run', file], env),
    startHost(['run', file, '--broker', url]),
  ]);
  await proxy.close();
  expect(await control(host, 'pause', 'W')).toBe('paused');
  const { problems } = await (await host.fetch('/api/overview')).json();
  expect(problems).toMatchObject([{ message: expect.stringContaining('only for this replica') }]);
  await proxy.open();
  await other.waitFor(async () => (await stateOf(other, 'W')) === 'paused');
  await host.stop();

  await proxy.close();
  const restarted = await spawnHost(['run', file], env);
  await restarted.waitForLog('Hosting');
  expect((await post(`${restarted.url}/test/in`, {})).status).toBe(503);
  await Promise.all([restarted.stop(), other.stop()]);
});

describe.each(['in-process', 'RabbitMQ'])('on the %s hub', (hub) => {
  let env;
  const cli = (...args) => runCli(args, { env });
  const listed = async (...args) =>
    (await cli('errors', 'list', ...args, '--json')).stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  beforeEach(async () => {
    env = {
      DATAFLOW_STATE_DIR: tempFolder(),
      DATAFLOW_BROKER_URL: hub === 'RabbitMQ' ? await newVhost() : '',
    };
  });

  it('replays a message with mended content, and shows a refused reload', async () => {
    const file = writeDataflow({
      W: [onPost, send('A', { path: '$.body' })],
      A: [onEvent, toInt('$.n'), say('{$.n}')],
    });
    const host = await startHost(['run', file], env);
    const aside = async () => (await host.fetch('/api/pipelines/A/set-aside')).json();
    for (const [position, n] of ['one', 'two'].entries()) {
      await post(`${host.url}/test/in`, { n });
      await waitFor(async () => (await aside()).length > position);
    }
    const [one, two] = await aside();
    expect(await listed(file, '--since', '1h', '--offset', '1')).toMatchObject([{ id: two.id }]);

    const mend = (input) => post(`${host.url}/api/pipelines/A/set-aside/${one.id}/replay`, { input });
    expect((await mend('{"n":')).status).toBe(400);
    expect((await mend('{"n":"1"}')).status).toBe(200);
    expect((await mend('{"n":"1"}')).status).toBe(404);
    const input = join(tempFolder({ 'two.json': '{"n":"2"}' }), 'two.json');
    expect((await cli('errors', 'replay', file, '--id', two.id, '--input', input)).stdout).toBe(
      '1 message replayed\n',
    );
    await eventually(() => expect(said(host.stderr)).toEqual(['1', '2']));
    expect(await cli('errors', 'list', file)).toMatchObject({
      stdout: 'No message is set aside\n',
      stderr: expect.stringContaining(hub === 'RabbitMQ' ? 'on the broker' : env.DATAFLOW_STATE_DIR),
    });

    writeFileSync(file, 'pipelines: [');
    host.process.kill('SIGHUP');
    await eventually(async () =>
      expect((await (await host.fetch('/api/overview')).json()).problems).toMatchObject([
        { message: expect.stringMatching(/reload was refused.*dataflow.yaml:1/s) },
      ]),
    );
    await host.stop();
  });
});

it('loses no message when the broker goes away during a replay', async () => {
  const url = await newVhost();
  const proxy = await startProxy(url);
  const env = { DATAFLOW_BROKER_URL: url };
  const items = Array.from({ length: 200 }, (_, n) => ({ n: `n${n}` }));
  const each = {
    type: 'ForEach@1',
    iterationPath: '$.items',
    transformations: [send('A', { path: '$.key' })],
  };
  const file = writeDataflow({
    S: [{ type: 'FromPolling@1', interval: '01:00:00', input: { items } }, each],
    A: [onEvent, toInt('$.n')],
  });
  await runCli(['run', file, '--once'], { env });

  writeDataflow({ A: [onEvent, say('{$.n}')] }, file);
  const [worker, operator] = await Promise.all([
    startHost(['run', file], env),
    startHost(['run', file, '--broker', proxy.through(url)]),
  ]);
  const replay = () => post(`${operator.url}/api/pipelines/A/set-aside/replay`, { all: true });
  const interrupted = replay();
  await worker.waitForLog('«n');
  proxy.cut();
  expect([200, 503]).toContain((await interrupted).status);
  await eventually(async () => {
    await replay();
    expect(new Set(said(worker.stderr + operator.stderr)).size).toBe(200);
  });
  await Promise.all([worker.stop(), operator.stop()]);
});
