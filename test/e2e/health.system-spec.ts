import { randomUUID } from 'node:crypto';
import {
  eventually,
  freePort,
  type Host,
  LOOPBACK,
  newVhost,
  sharedBroker,
  spawnHost,
  startHost,
  startProxy,
} from '../support';
import { onEvent, send, writeDataflow } from './dataflow-files';
import { ask, onHttp, post, withConfigurations } from './http-support';

const report = async (host: Host) => (await ask(host, '/health')).json;

it('reports the broker, each pipeline, and events that wait for nobody', async () => {
  const file = writeDataflow({ A: [onHttp('/in'), send('X')], B: [onEvent], X: {} });
  const proxy = await startProxy(sharedBroker().url);
  const host = await startHost(['run', file, '--broker', proxy.through(await newVhost())]);
  expect(await report(host)).toMatchObject({
    status: 'ok',
    error: {},
    details: {
      broker: { status: 'up', kind: 'rabbitmq', state: 'connected' },
      A: { status: 'up', sources: [{ node: 'FromHttpRequest@1', state: 'running' }] },
      B: { status: 'up', state: 'running', consumers: 1, backlog: 0, setAside: 0 },
      X: { status: 'up', state: 'elsewhere' },
    },
  });

  await post(host, '/test/in');
  await eventually(async () => {
    expect((await report(host)).error).toMatchObject({
      X: { consumers: 0, backlog: 1, reason: 'Events wait, and no consumer takes them' },
    });
  });
  expect([await host.status('/health'), await host.status('/healthz/ready')]).toEqual([503, 200]);
  expect((await ask(host, '/metrics')).text).toMatch(/^dataflow_backlog_messages\{.*pipeline="X".*\} 1$/m);

  // A broker that has gone silent holds up no endpoint.
  proxy.freeze();
  await post(host, '/api/pipelines/A/resume');
  for (const path of ['/healthz/ready', '/metrics', '/api/overview'])
    expect(await host.status(path)).toBe(200);
  expect((await report(host)).details.broker.state).toBe('connected');
});

it('is alive and not ready while the broker refuses it, and keeps the password to itself', async () => {
  const url = new URL(sharedBroker().url);
  const password = (url.password = randomUUID());
  const file = writeDataflow({
    A: [onHttp('/in'), { type: 'Logger@1', messagePath: '$.body' }],
    B: [onEvent],
  });
  const host = await spawnHost(['run', file, '--broker', url.href]);
  await host.waitFor(async () => (await host.status('/metrics')) === 200);
  expect(await host.status('/healthz/live')).toBe(200);
  expect((await ask(host, '/healthz/ready')).json).toEqual({
    status: 'error',
    reason: expect.stringMatching(/^waiting for the broker: (cannot connect|not connected yet)/),
  });
  expect(await report(host)).toMatchObject({ status: 'error', error: { broker: { state: 'connecting' } } });
  expect((await ask(host, '/api/pipelines/B/set-aside')).status).toBe(503);

  await post(host, '/test/in', password);
  await host.waitForLog('Logger@1: ***');
  expect(host.stderr + JSON.stringify(await report(host))).not.toContain(password);
});

it('names the sink that is down', async () => {
  const sink = {
    type: 'ToPostgres@1',
    path: '$.body',
    configuration: 'db',
    table: 't',
    description: 'Store',
  };
  const file = withConfigurations(writeDataflow({ A: [onHttp('/in'), sink] }), {
    db: { url: `postgres://scada:pw@${LOOPBACK}:${await freePort()}/db` },
  });
  const host = await startHost(['run', file, '--shutdown-timeout', '0']);
  const node = 'ToPostgres@1 (Store)';
  expect((await report(host)).details.A.sinks).toEqual([{ node, state: 'running' }]);

  const waiting = post(host, '/test/in', [{ a: 1 }]);
  await eventually(async () => {
    expect((await report(host)).error.A).toMatchObject({
      state: 'outage',
      sinks: [{ node, state: 'outage', reason: expect.stringContaining('ECONNREFUSED') }],
    });
  });
  await host.stop();
  expect((await waiting).status).toBe(503);
});
