import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { eventually, LOOPBACK, newVhost, runCli, sharedBroker, startHost, waitFor } from '../support';
import { call, onEvent, onPoll, said, say, send, writeDataflow } from './dataflow-files';

/** A web server that answers when the test says so, to hold a run at a known point. */
async function startGate() {
  const waiting = [];
  const server = createServer((_, response) => waiting.push(response))
    .listen(0, LOOPBACK)
    .unref();
  await once(server, 'listening');
  return {
    node: { type: 'ToWebhook@1', uri: `http://${LOOPBACK}:${server.address().port}/` },
    reached: () => waitFor(() => waiting.length > 0),
    open: () => waiting.splice(0).forEach((response) => response.setHeader('connection', 'close').end()),
    reset: () => waiting.splice(0).forEach((response) => response.destroy()),
  };
}

describe.each(['in-process', 'RabbitMQ'])('on the %s hub', (hub) => {
  let env;
  beforeEach(async () => {
    env = { DATAFLOW_BROKER_URL: hub === 'RabbitMQ' ? await newVhost() : '' };
  });

  it('--watch swaps pipelines under load without losing a message, and survives a broken edit', async () => {
    const version = (name, concurrency?) => ({
      S: [onPoll({}, '00:00:00.005'), say('sent'), send('A')],
      A: { concurrency, nodes: [onEvent, say(name)] },
    });
    const file = writeDataflow(version('one'));
    const host = await startHost(['run', file, '--watch'], env);
    await host.waitForLog('«one»');

    writeDataflow(version('two'), file);
    await host.waitForLog('«two»');
    writeFileSync(file, 'pipelines: [');
    await host.waitForLog(/Not reloaded.*dataflow.yaml:1:\d+: error/);
    const before = host.logLines('«two»').length;
    await host.waitFor(() => host.logLines('«two»').length > before);
    writeDataflow(version('three', 2), file);
    await host.waitForLog('«three»');

    writeDataflow({ A: version('three', 2).A }, file);
    await host.waitFor(async () => !(await (await host.fetch('/health')).text()).includes('"S"'));
    await host.waitFor(() => said(host.stderr).length === 2 * host.logLines('«sent»').length);
    expect((await host.stop()).code).toBe(0);
  });

  it('a reload lets the last old run reach a pipeline that goes, and moves a route', async () => {
    const gate = await startGate();
    const route = (path) => ({ type: 'FromHttpRequest@1', path });
    const file = writeDataflow({
      S: [onPoll(), gate.node, call('B')],
      B: [onEvent, say('B')],
      N: [route('/other'), say('N')],
      O: [route('/moves'), say('O')],
    });
    const host = await startHost(['run', file], env);
    await gate.reached();
    writeDataflow({ S: [onPoll()], N: [route('/moves'), say('N')], O: [route('/other'), say('O')] }, file);
    host.process.kill('SIGHUP');
    await host.waitForLog(/"O".*Reloaded/);
    expect(await host.status('/test/moves')).toBe(200);
    gate.open();
    await host.waitForLog('«B»');
    expect(said((await host.stop()).stderr)).toEqual(['N', 'B']);
  });

  it('SIGHUP reloads', async () => {
    const file = writeDataflow({ S: [onPoll({}, '00:00:00.05'), say('one')] });
    const host = await startHost(['run', file], env);
    writeDataflow({ S: [onPoll({}, '00:00:00.05'), say('two')] }, file);
    host.process.kill('SIGHUP');
    expect(await host.waitForLog('«two»')).toBeDefined();
    await host.stop();
  });

  it('SIGTERM turns unready, finishes a run with the calls that it still makes, and exits 0', async () => {
    const gate = await startGate();
    const file = writeDataflow({
      S: [onPoll(), send('A')],
      A: [onEvent, gate.node, call('B'), say('done')],
      B: [onEvent],
    });
    const host = await startHost(['run', file], env);
    await gate.reached();
    host.process.kill('SIGTERM');
    await host.waitFor(async () => (await host.status('/healthz/ready')) === 503);
    expect(await host.status('/healthz/live')).toBe(200);
    gate.open();
    const { code, stderr } = await host.exited;
    expect([code, said(stderr)]).toEqual([0, ['done']]);
  });
});

it('hands a message back when its run outlasts the shutdown timeout', async () => {
  const env = { DATAFLOW_BROKER_URL: await newVhost() };
  const gate = await startGate();
  const file = writeDataflow({ S: [onPoll({ n: 7 }), send('A')], A: [onEvent, gate.node] });
  const host = await startHost(['run', file, '--shutdown-timeout', '1'], env);
  await gate.reached();
  expect((await host.stop()).code).toBe(0);
  gate.reset();

  writeDataflow({ A: [onEvent, say('{$.n}')] }, file);
  expect(said((await runCli(['run', file, '--once'], { env })).stderr)).toEqual(['7']);
  expect((await runCli(['errors', 'list', file], { env })).stdout).toBe('No message is set aside\n');
});

it('shows in /health that events wait for a topic without a subscriber, until one comes', async () => {
  const env = { DATAFLOW_BROKER_URL: await newVhost() };
  const file = writeDataflow({
    S: [onPoll(), send('A')],
    A: { events: 'topic', nodes: [onEvent, say('A')] },
  });
  const sender = await startHost(['run', file, '--only', 'S'], env);
  const health = async () => (await (await sender.fetch('/health')).json()).details.S;
  await eventually(async () =>
    expect(await health()).toMatchObject({
      state: 'outage',
      reason: 'Events for A wait: nobody was listening',
    }),
  );
  const receiver = await startHost(['run', file, '--only', 'A'], env);
  await receiver.waitForLog('«A»');
  await eventually(async () => expect((await health()).state).toBe('running'));
});

it('gets replies again after its reply exchange has gone', async () => {
  const url = await newVhost();
  const file = writeDataflow({
    S: [{ type: 'FromHttpRequest@1', path: '/ask' }, call('A', { timeoutSeconds: 1 })],
    A: [onEvent],
  });
  const start = (only) => startHost(['run', file, '--only', only], { DATAFLOW_BROKER_URL: url });
  const [caller] = await Promise.all([start('S'), start('A')]);
  expect(await caller.status('/test/ask')).toBe(200);

  const { management } = sharedBroker();
  const inboxes = (await management.list('exchanges', url)).filter(({ name }) => name.includes('_node_bus_'));
  expect(inboxes).toHaveLength(1);
  await management.request('DELETE', `exchanges${new URL(url).pathname}/${inboxes[0].name}`);
  await caller.waitFor(async () => (await caller.status('/test/ask')) === 200);
});
