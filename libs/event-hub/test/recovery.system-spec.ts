import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { HandBackError, TooLargeError } from '@dataflow-host/common';
import {
  eventually,
  freePort,
  type RabbitMq,
  startProxy,
  startRabbitMq,
  waitFor,
  toArray,
} from '../../../test/support';
import { MassTransitClient } from '@dataflow-host/masstransit';
import { lastValueFrom } from 'rxjs';
import {
  AUTO,
  collect,
  consuming,
  echo,
  gate,
  MANY,
  message,
  newPipeline,
  ONE,
  range,
  useHubs,
} from './fixture.shared-spec';
import { stage } from './wire.shared-spec';

const hubs = useHubs();
const QUEUE = { style: 'queue' } as const;
let broker: RabbitMq;

beforeAll(async () => {
  const config = [
    'deprecated_features.permit.transient_nonexcl_queues = false',
    'max_message_size = 2000000',
    'ssl_options.verify = verify_peer',
    'ssl_options.fail_if_no_peer_cert = true',
  ];
  broker = await startRabbitMq({ tls: true, config });
});

const newStage = async (defaultQueueType?: 'quorum') => stage(await broker.newVhost({ defaultQueueType }));

/** Two hubs that talk, and a check that they (still) do. */
async function talking(url: string, pipeline = newPipeline()) {
  const [hub, sender] = [await hubs.connect(url), await hubs.connect(url)];
  const values = await collect(hub, pipeline);
  await consuming(hub.transport.onCommand(pipeline, echo, MANY));
  let round = 0;
  async function check() {
    const value = `round ${round++}`;
    await sender.transport.sendEvent(pipeline, message(value), AUTO);
    await waitFor(() => values.includes(value));
    await eventually(async () =>
      expect(await sender.transport.sendCommand(pipeline, message(1), 2000)).toMatchObject({ result: '1' }),
    );
  }
  await check();
  return { hub, sender, values, check };
}

describe('recovers from', () => {
  it('a broker that is away at the start', async () => {
    const { url, pipeline } = await newStage();
    const proxy = await startProxy(url);
    await proxy.close();
    const hub = await hubs.connect(proxy.through(url));
    const handler = jest.fn(async () => {});
    const subscription = hub.transport.onEvent(pipeline, handler, MANY);
    const send = hub.transport.sendEvent(pipeline, message(1), AUTO);
    await expect(toArray(hub.setAside.list(pipeline))).rejects.toThrow(/cannot be reached.*ECONNREFUSED/);
    expect(hub.transport.status).toMatchObject({
      state: 'connecting',
      reason: expect.stringContaining('ECONNREFUSED'),
    });
    expect(subscription).toMatchObject({
      state: 'starting',
      reason: expect.stringContaining('ECONNREFUSED'),
    });
    await proxy.open();
    await send;
    await eventually(() => expect(handler).toHaveBeenCalledTimes(1));
  });

  it('lost connections, losing no confirmed event', async () => {
    const { url, pipeline } = await newStage();
    const proxy = await startProxy(url);
    const { sender, values, check } = await talking(proxy.through(url), pipeline);
    const worker = async (first: number) => {
      for (let n = first; n < 3000; n += 30) {
        await sender.transport.sendEvent(pipeline, message(n), AUTO);
        if (n % 700 === 0) proxy.cut();
      }
    };
    await Promise.all(range(30).map(worker));
    await eventually(() => expect(new Set(values.filter(Number.isInteger)).size).toBe(3000));
    await check();
    expect(await toArray(sender.setAside.list(pipeline))).toEqual([]);
  });

  it('a lost connection while a reply is awaited', async () => {
    const { url, pipeline } = await newStage();
    const proxy = await startProxy(url);
    const [hub, caller] = [await hubs.connect(url), await hubs.connect(proxy.through(url))];
    const [started, finish] = [gate(), gate()];
    const slowOnce = jest.fn(echo).mockImplementationOnce(async (request) => {
      started.open();
      await finish.opened;
      return echo(request);
    });
    await consuming(hub.transport.onCommand(pipeline, slowOnce, MANY));
    const reply = caller.transport.sendCommand(pipeline, message('slow'), 30_000);
    await started.opened;
    proxy.cut();
    await eventually(() => caller.transport.sendCommand(pipeline, message('quick'), 1000));
    finish.open();
    expect(await reply).toEqual({ success: true, result: '"slow"' });
  });

  it('a frozen connection', async () => {
    const { url } = await newStage();
    const proxy = await startProxy(url);
    const { hub, check } = await talking(`${proxy.through(url)}?heartbeat=1`);
    proxy.freeze();
    await waitFor(() => hub.transport.status.state === 'connecting');
    proxy.thaw();
    await check();
  });

  it('channels that the broker closed', async () => {
    const { url, names, pipeline, channel } = await newStage();
    const { check } = await talking(url, pipeline);
    // The next event closes its sender's channel with a 404.
    await channel.deleteExchange(names.topic);
    await check();
    await broker.ctl(
      'eval',
      "[rabbit_channel:do(P, {'basic.ack', 99999, false}) || P <- rabbit_channel:list_local()].",
    );
    await eventually(() => expect(hubs.log.join('\n')).toMatch(/Not consuming.*unknown delivery tag/));
    await check();
  });

  it('a cancelled consumer', async () => {
    const { url, names, pipeline } = await newStage();
    const { check } = await talking(url, pipeline);
    const queue = `rabbit_misc:r(<<"${new URL(url).pathname.slice(1)}">>, queue, <<"${names.commands}">>)`;
    await broker.ctl('eval', `{ok, Q} = rabbit_amqqueue:lookup(${queue}), exit(amqqueue:get_pid(Q), kill).`);
    await waitFor(() => hubs.log.some((line) => line.includes('the broker cancelled the consumer')));
    await check();
  });

  it('deleted queues', async () => {
    const { url, names, pipeline, channel } = await newStage();
    const { check } = await talking(url, pipeline);
    await channel.deleteQueue(names.events);
    await channel.deleteQueue(names.commands);
    await check();
  });

  it('a queue that refuses messages while it is full', async () => {
    const { url, pipeline } = await newStage();
    const policy = { pattern: 'data-event', definition: { 'max-length': 2, overflow: 'reject-publish' } };
    await broker.management.request('PUT', `policies${new URL(url).pathname}/full`, policy);
    const hub = await hubs.connect(url);
    const sends = Promise.all(range(10).map((n) => hub.transport.sendEvent(pipeline, message(n), QUEUE)));
    await eventually(() => expect(hub.transport.outageOf(pipeline)).toBe('the broker refused the message'));
    const values = await collect(hub, pipeline);
    await sends;
    await eventually(() => expect(values.sort()).toEqual(range(10)));
  });

  it('a confirm that never comes', async () => {
    const { url, pipeline } = await newStage();
    const proxy = await startProxy(url);
    const { sender, values } = await talking(`${proxy.through(url)}?heartbeat=600`, pipeline);
    proxy.freeze();
    const send = sender.transport.sendEvent(pipeline, message('stuck'), AUTO);
    await waitFor(() => hubs.log.some((line) => line.includes('no confirm came within 10 s')));
    proxy.thaw();
    await send;
    await waitFor(() => values.includes('stuck'));
  });

  it('one queue that does not confirm, without dropping the connection of the others', async () => {
    const { url, pipeline, names } = await newStage();
    const hub = await hubs.connect(url);
    await hub.transport.sendEvent(pipeline, message(1), QUEUE);
    const queue = `rabbit_misc:r(<<"${new URL(url).pathname.slice(1)}">>, queue, <<"${names.events}">>)`;
    const control = (action: string) =>
      broker.ctl('eval', `{ok, Q} = rabbit_amqqueue:lookup(${queue}), sys:${action}(amqqueue:get_pid(Q)).`);
    await control('suspend');
    const signal = AbortSignal.timeout(200);
    await expect(hub.transport.sendEvent(pipeline, message(2), { ...QUEUE, signal })).rejects.toThrow(
      'timeout',
    );
    await control('resume');
    await hub.transport.sendEvent(pipeline, message(3), QUEUE);
    expect(hubs.log.join()).not.toContain('connection was lost');
  });

  it('a memory alarm: it goes on consuming, and sends nothing that it reported as failed', async () => {
    const { url, pipeline, depth, names } = await newStage();
    const hub = await hubs.connect(url);
    for (const n of range(20)) await hub.transport.sendEvent(pipeline, message(n), QUEUE);
    await broker.ctl('set_vm_memory_high_watermark', '0.0000001');
    const controller = new AbortController();
    const givenUp = hub.transport.sendEvent(pipeline, message('given up'), {
      ...QUEUE,
      signal: controller.signal,
    });
    await eventually(() =>
      expect(hub.transport.status).toMatchObject({
        state: 'blocked',
        reason: expect.stringContaining('memory'),
      }),
    );
    const patient = hub.transport.sendEvent(pipeline, message('patient'), QUEUE);
    const values = await collect(hub, pipeline, ONE);
    await eventually(() => expect(values).toEqual(range(20)));

    controller.abort(new Error('given up'));
    await expect(givenUp).rejects.toThrow('given up');
    expect(hub.transport.status.state).toBe('blocked');
    await broker.ctl('set_vm_memory_high_watermark', '0.6');
    await patient;
    await eventually(() => expect(values).toEqual([...range(20), 'patient']));
    expect([hub.transport.status.state, await depth(names.events)]).toEqual(['connected', 0]);
  });

  it('a disk alarm', async () => {
    const { url } = await newStage();
    const { sender, check } = await talking(url);
    await broker.ctl('set_disk_free_limit', '1000000GB');
    const checked = check();
    await waitFor(() => sender.transport.status.reason?.includes('disk'));
    await broker.ctl('set_disk_free_limit', '1MB');
    await checked;
  });

  it('a killed broker, with events, state and leases', async () => {
    const { url, pipeline } = await newStage();
    const { hub, sender, check } = await talking(url, pipeline);
    const offline = newPipeline();
    await sender.transport.sendEvent(offline, message('waited'), AUTO);
    await hub.coordination.state(pipeline, 'files').write('remembered');
    const reads: unknown[] = [];
    hub.coordination.lease(
      pipeline,
      'files',
      async () => void reads.push(await hub.coordination.state(pipeline, 'files').read()),
    );
    await waitFor(() => reads.length === 1);

    await broker.kill();
    await broker.start();
    await check();
    await eventually(() => expect(reads).toEqual(['remembered', 'remembered']));
    const values = await collect(hub, offline);
    await eventually(() => expect(values).toEqual(['waited']));
  });
});

describe('a message in hand', () => {
  it('does not run again when it comes back after a lost connection', async () => {
    const { url, pipeline, names, depth } = await newStage();
    const proxy = await startProxy(url);
    const hub = await hubs.connect(proxy.through(url));
    const finish = gate();
    const handler = jest.fn(() => finish.opened);
    const subscription = hub.transport.onEvent(pipeline, handler, MANY);
    await hub.transport.sendEvent(pipeline, message(1), QUEUE);
    await waitFor(() => handler.mock.calls.length === 1);
    await proxy.close();
    await waitFor(async () => (await depth(names.events)) === 1);
    await proxy.open();
    await waitFor(async () => subscription.state === 'consuming' && (await depth(names.events)) === 0);
    finish.open();
    await subscription.close();
    expect([handler.mock.calls.length, await depth(names.events)]).toEqual([1, 0]);
  });

  it.each([undefined, 'quorum'] as const)(
    'runs once though the consumer timeout expires (%s)',
    async (type) => {
      const { url, pipeline, names, depth } = await newStage(type);
      const setLimits = (timeoutMs: number, tickMs: number) =>
        broker.ctl(
          'eval',
          `application:set_env([{rabbit, [{consumer_timeout, ${timeoutMs}}, {channel_tick_interval, ${tickMs}}]}]).`,
        );
      await setLimits(500, 200);
      const hub = await hubs.connect(url);
      const finish = gate();
      const handler = jest.fn(() => finish.opened);
      const subscription = hub.transport.onEvent(pipeline, handler, MANY);
      await hub.transport.sendEvent(pipeline, message(1), QUEUE);
      const expiries = () => hubs.log.filter((line) => line.includes('acknowledgement on channel')).length;
      await waitFor(() => expiries() >= 2).finally(() => setLimits(1_800_000, 60_000));
      // A channel keeps the limits that it was opened with, so the present one may expire once more.
      await sleep(1500);
      await waitFor(async () => subscription.state === 'consuming' && (await depth(names.events)) === 0);
      finish.open();
      await subscription.close();
      expect([handler.mock.calls.length, await depth(names.events)]).toEqual([1, 0]);
    },
  );

  it("is republished when it is handed back, so a quorum queue's delivery limit cannot drop it", async () => {
    const { url, pipeline } = await newStage('quorum');
    await broker.management.request('PUT', `policies${new URL(url).pathname}/limit`, {
      pattern: 'data-event',
      definition: { 'delivery-limit': 1 },
    });
    const hub = await hubs.connect(url);
    const ids: string[] = [];
    const handler = async ({ messageId }: { messageId: string }) => {
      if (ids.push(messageId) < 4) throw new HandBackError('the database is away');
    };
    hub.transport.onEvent(pipeline, handler, MANY);
    await hub.transport.sendEvent(pipeline, message(1), QUEUE);
    await waitFor(() => ids.length === 4);
    expect(new Set(ids).size).toBe(1);
  });

  it('outlives more hosts that leave it unfinished than a quorum queue allows deliveries', async () => {
    const { url, pipeline } = await newStage('quorum');
    await (await hubs.connect(url)).transport.sendEvent(pipeline, message(1), QUEUE);
    for (let round = 0; round < 23; round++) {
      const hub = await hubs.connect(url);
      const started = gate();
      hub.transport.onEvent(pipeline, () => new Promise(started.open), MANY);
      await started.opened;
      await hub.close();
    }
    const values = await collect(await hubs.connect(url), pipeline);
    await eventually(() => expect(values).toContain(1));
  });
});

describe('limits', () => {
  it('fails only the message that the broker refuses as too large', async () => {
    const { url, pipeline } = await newStage();
    const { sender, values } = await talking(url, pipeline);
    const [before, large, after] = ['before', 'x'.repeat(2_000_000), 'after'].map((value) =>
      sender.transport.sendEvent(pipeline, message(value), AUTO),
    );
    await expect(large).rejects.toThrow(TooLargeError);
    await Promise.all([before, after]);
    await eventually(() => expect(values).toEqual(expect.arrayContaining(['before', 'after'])));
  });

  it('hands sends back once too many wait for an absent broker', async () => {
    const hub = await hubs.connect(`amqp://127.0.0.1:${await freePort()}`);
    await waitFor(() => hub.transport.status.reason?.includes('ECONNREFUSED'));
    const [pipeline, megabyte] = [newPipeline(), message('x'.repeat(2 ** 20))];
    const refused: unknown[] = [];
    for (let n = 0; n < 70; n++)
      hub.transport.sendEvent(pipeline, megabyte, AUTO).catch((error) => refused.push(error));
    await eventually(() => expect(refused).toHaveLength(6));
    expect(refused[0]).toBeInstanceOf(HandBackError);
  });
});

describe('connecting', () => {
  it('fails over to the next host', async () => {
    const { url } = await newStage();
    const [first, second] = [await startProxy(url), await startProxy(url)];
    const hub = await hubs.connect(first.through(url), second.through(url));
    await waitFor(() => first.connections === 2 && hub.transport.status.state === 'connected');
    await first.close();
    await waitFor(() => second.connections === 2 && hub.transport.status.state === 'connected');
  });

  it('trusts a private CA only when it is given, and shows a client certificate', async () => {
    const urls = [broker.tls!.url];
    const wary = await hubs.connect(...urls);
    await waitFor(() => wary.transport.status.reason?.includes('certificate'));
    const { caFile, certFile, keyFile } = broker.tls!;
    const [ca, cert, key] = [caFile, certFile, keyFile].map((file) => readFileSync(file, 'utf8'));
    const anonymous = await hubs.open({ broker: { urls, ca, instancePrefix: 'x' } });
    await waitFor(() => anonymous.transport.status.reason?.includes('cannot connect'));
    const hub = await hubs.open({ broker: { urls, ca, cert, key, instancePrefix: 'x' } });
    const pipeline = newPipeline();
    const values = await collect(hub, pipeline);
    await hub.transport.sendEvent(pipeline, message(1), AUTO);
    await eventually(() => expect(values).toEqual([1]));
  });

  it('logs in with a name and a password that are not ASCII', async () => {
    const [username, password] = ['jürgen', 'Paßwört§1 €%41@/:+'];
    const url = new URL(await broker.newVhost());
    Object.assign(url, { username: encodeURIComponent(username), password: encodeURIComponent(password) });
    await broker.management.request('PUT', `users/${url.username}`, { password, tags: '' });
    const rights = { configure: '.*', write: '.*', read: '.*' };
    await broker.management.request('PUT', `permissions${url.pathname}/${url.username}`, rights);
    await talking(url.href);
  });

  it('keeps the connection when a send names a temporary queue', async () => {
    const { url, listen } = await newStage();
    const client = new MassTransitClient({ urls: [url] });
    const sent = lastValueFrom(client.emit({ type: 'A:B', address: 'queue:tmp?temporary=true' }, {}));
    await waitFor(() => hubs.log.some((line) => line.includes('nobody was listening')));
    const received = await listen('tmp');
    await sent.finally(() => client.close());
    await waitFor(() => received.length === 1);
    expect(hubs.log.join()).not.toContain('connection was lost');
  });

  it('names a refused login, and never its password', async () => {
    const hub = await hubs.connect(broker.url.replace('guest@', 'hunter2@'));
    await waitFor(() => hub.transport.status.reason?.includes('ACCESS_REFUSED'));
    expect(JSON.stringify([hub.transport.status, hubs.log])).not.toContain('hunter2');
  });

  it('closes promptly, whatever the broker does', async () => {
    const { url, pipeline } = await newStage();
    const proxy = await startProxy(url);
    const { hub, sender } = await talking(`${proxy.through(url)}?heartbeat=600`, pipeline);
    proxy.freeze();
    const send = sender.transport.sendEvent(pipeline, message(1), AUTO).catch((error) => error);
    await Promise.all([hub.close(), sender.close()]);
    expect(await send).toBeInstanceOf(HandBackError);
  }, 15_000);
});
