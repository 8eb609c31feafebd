import { type Host, newVhost, runCli, spawnHost, startHost, startProxy } from '../support';
import { callOn, elsewhere, hosted, sendTo, setTrue, writeDataFlow } from './data-flow';
import { rtId } from './names';
import { type Peer, startPeer } from './peer';

const [WORKER, OTHER, SINK] = [20, 21, 30].map(rtId);
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const sorted = (values) => values.map(({ n }) => n).sort((a, b) => a - b);
let url: string, peer: Peer, hosts: Host[];

const worker = (name = 'a') =>
  writeDataFlow([hosted(WORKER, [setTrue(`$.${name}`), sendTo(SINK)]), elsewhere(SINK)]);

async function start(file: string): Promise<Host> {
  const host = await startHost(['run', file, '--broker', url]);
  hosts.push(host);
  return host;
}

/** All that the sink gets, once it has `count` values and nothing more can be on its way. */
async function finalValues(count: number) {
  await peer.waitForReceived(SINK, count);
  await Promise.all(hosts.map((host) => host.stop()));
  await peer.send('queue', SINK, null);
  await peer.child.waitFor(() => peer.received.some(({ message }) => message.value === null));
  return peer.received.map(({ message }) => JSON.parse(message.value)).filter(Boolean);
}

beforeEach(async () => {
  url = await newVhost();
  peer = await startPeer({ url });
  hosts = [];
  await peer.listen(SINK, ['queue']);
});
afterEach(() => Promise.all([peer.child.kill(), ...hosts.map((host) => host.kill())]));

test.each(['topic', 'queue', 'command'] as const)(
  'two hosts share the work, each %s message once',
  async (kind) => {
    await Promise.all([start(worker('a')), start(worker('b'))]);
    const load = await peer.load({ to: WORKER, kind, value: '{}', count: 200, inFlight: 8, numbered: true });
    expect(load.failures).toEqual([]);

    const values = await finalValues(200);
    expect(sorted(values)).toEqual(upTo(200));
    expect(values.filter(({ a }) => a).length).toBeGreaterThan(20);
    expect(values.filter(({ b }) => b).length).toBeGreaterThan(20);
  },
);

describe('events wait', () => {
  const sendTwenty = (kind) =>
    peer.load({ to: WORKER, kind, value: '{}', count: 20, inFlight: 1, numbered: true });

  test('from a queue-style sender, for a host that has never run', async () => {
    await sendTwenty('queue');
    await start(worker());
    expect(sorted(await finalValues(20))).toEqual(upTo(20));
  });

  test('from a topic-style sender, for a host that is down', async () => {
    await (await start(worker())).kill();
    await sendTwenty('topic');
    await start(worker());
    expect(sorted(await finalValues(20))).toEqual(upTo(20));
  });

  test.each(['queue', 'topic'] as const)(
    'from the host, for a %s-style adapter that starts later',
    async (style) => {
      await start(writeDataFlow([hosted(WORKER, [sendTo(OTHER)]), elsewhere(OTHER)]));
      expect(await peer.call(WORKER, '{"n":1}')).toMatchObject({ success: true });
      await peer.listen(OTHER, [style]);
      expect(await peer.waitForReceived(OTHER)).toMatchObject([{ message: { value: '{"n":1}' } }]);
    },
  );
});

test('a call from the host waits for an adapter that starts later', async () => {
  await start(
    writeDataFlow([hosted(WORKER, [sendTo(SINK), callOn(OTHER)]), ...[SINK, OTHER].map(elsewhere)]),
  );
  const response = peer.call(WORKER, '{"n":1}');
  await peer.waitForReceived(SINK);
  await peer.listen(OTHER, ['command']);
  expect(await response).toMatchObject({ result: '{"n":1,"pipelineResult":{"n":1}}' });
  expect(peer.receivedBy(OTHER)).toHaveLength(1);
});

test('the host stands by while .NET holds the commands of its pipeline, and then takes over', async () => {
  await peer.listen(WORKER, ['command']);
  const host = await start(worker());
  expect(await peer.call(WORKER, '{"n":1}')).toMatchObject({ result: '{"n":1}' });

  await peer.unlisten(WORKER);
  const caller = await startPeer({ url });
  await host.waitFor(() => caller.call(WORKER, '{"n":2}', { timeoutSeconds: 1 }).catch(() => false));
  const values = (await peer.waitForReceived(SINK)).map(({ message }) => message.value);
  expect(new Set(values)).toEqual(new Set(['{"n":2,"a":true}']));
});

describe.each([
  ['in one host', [[WORKER, OTHER]]],
  ['on two hosts', [[WORKER], [OTHER]]],
])('calls that come back, %s', (_, placement) => {
  test.each(['command', 'queue'] as const)('do not deadlock under a load of %s messages', async (kind) => {
    const unless = (path, transformations) => ({
      type: 'If@1',
      path,
      valueType: 'Boolean',
      operator: 'NotEqual',
      value: true,
      transformations,
    });
    const file = writeDataFlow([
      { ...hosted(WORKER, [unless('$.back', [callOn(OTHER), sendTo(SINK)])]), concurrency: 1 },
      { ...hosted(OTHER, [setTrue('$.back'), callOn(WORKER)]), concurrency: 1 },
      elsewhere(SINK),
    ]);
    const started = placement.map((ids) => startHost(['run', file, '--broker', url, '--only', ...ids]));
    hosts.push(...(await Promise.all(started)));

    const load = await peer.load({
      to: WORKER,
      kind,
      value: '{}',
      count: 600,
      inFlight: 300,
      numbered: true,
    });
    expect(load.failures).toEqual([]);
    const values = await finalValues(600);
    expect(sorted(values.map((value) => value.pipelineResult.pipelineResult))).toEqual(upTo(600));
  });
});

test('a host whose broker is away at boot is alive and not ready, and serves once the broker is there', async () => {
  const proxy = await startProxy(url);
  await proxy.close();
  const host = await spawnHost(['run', worker(), '--broker', proxy.through(url)]);
  hosts.push(host);

  await host.waitFor(async () => (await host.status('/healthz/live')) === 200);
  await host.waitForLog('ECONNREFUSED');
  expect([await host.status('/healthz/ready'), await host.status('/health')]).toEqual([503, 503]);
  await peer.send('queue', WORKER, '{"n":1}');

  await proxy.open();
  await host.ready();
  expect(await finalValues(1)).toEqual([{ n: 1, a: true }]);
  expect(host.stderr).not.toContain('guest:guest');
});

describe('the call command', () => {
  const call = (input, ...flags) =>
    runCli(['call', writeDataFlow([elsewhere(OTHER)]), OTHER, '--broker', url, '--input', '-', ...flags], {
      input,
    });

  test("prints a .NET pipeline's result, or its failure", async () => {
    await peer.listen(OTHER, ['command']);
    const [good, bad] = await Promise.all([call('{"a":6.0}'), call('{"fail":"out of stock"}')]);
    expect([good.code, good.stdout.replace(/\s/g, '')]).toEqual([0, '{"a":6.0}']);
    expect(bad).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('out of stock') });
  });

  test('sends an event with --no-wait', async () => {
    await peer.listen(OTHER, ['topic']);
    expect(await call('{"a":1}', '--no-wait')).toMatchObject({ code: 0 });
    expect(await peer.waitForReceived(OTHER)).toMatchObject([
      { kind: 'topic', message: { value: '{"a":1}' } },
    ]);
  });
});
