import { HandBackError } from '@dataflow-host/common';
import { eventually, sharedBroker, startProxy, waitFor } from '../../../test/support';
import { CONFIRM_EVERY_MS } from '../src/rabbitmq/coordination/lease-queue';
import { coordinationName } from '../src/rabbitmq/wire/names';
import { useHubs } from './fixture.shared-spec';
import { stageOnNewVhost } from './wire.shared-spec';

const hubs = useHubs();

async function holding() {
  const stage = await stageOnNewVhost({ restrictedUser: true });
  const hub = await hubs.connect(stage.url);
  const turns: AbortSignal[] = [];
  const lease = hub.coordination.lease(stage.pipeline, 'poll', async (held) => void turns.push(held));
  await waitFor(() => turns.length === 1);
  return { ...stage, lease, turns, name: coordinationName(stage.names, 'lease', 'poll') };
}

it('takes over a lease within 10 s from a frozen holder, which has stopped by then and cannot write', async () => {
  const { url, pipeline } = await stageOnNewVhost();
  const proxy = await startProxy(url);
  const [holder, other] = [await hubs.connect(proxy.through(url)), await hubs.connect(url)];
  const order: string[] = [];
  const first = holder.coordination.lease(pipeline, 'poll', async (held) => {
    held.addEventListener('abort', () => order.push('first stopped'));
    await holder.coordination.state(pipeline, 'poll').write('first');
    order.push('first started');
  });
  await waitFor(() => order.length === 1);
  const second = other.coordination.lease(pipeline, 'poll', async () => {
    order.push(`second read ${await other.coordination.state(pipeline, 'poll').read()}`);
  });
  await waitFor(() => second.state === 'standing-by');

  proxy.freeze();
  await waitFor(() => second.state === 'held', { timeoutMs: 10_000 });
  await eventually(() => expect(order).toEqual(['first started', 'first stopped', 'second read first']));
  proxy.thaw();
  await waitFor(() => first.state === 'standing-by');
  await expect(holder.coordination.state(pipeline, 'poll').write('stale')).rejects.toThrow(HandBackError);
  expect(await other.coordination.state(pipeline, 'poll').read()).toBe('first');
});

it('waits for the broker as long as the heartbeat in the URL allows', async () => {
  const { url, pipeline } = await stageOnNewVhost();
  const proxy = await startProxy(url);
  const hub = await hubs.connect(`${proxy.through(url)}?heartbeat=1`);
  const lease = hub.coordination.lease(pipeline, 'poll', async () => {});
  await waitFor(() => lease.state === 'held');
  proxy.freeze();
  await waitFor(() => hubs.log.some((line) => line.includes('has not answered for 1.5 s')));
});

it('stops its work when another replica has signed for the lease, although its consumer lives on', async () => {
  const { newChannel, name, turns } = await holding();
  // The holder may sign again between the two steps, which closes the channel.
  await eventually(async () => {
    const other = await newChannel();
    await other.deleteExchange(name);
    await other.assertExchange(name, 'fanout', { alternateExchange: 'another' });
  });
  await waitFor(() => turns.length === 2);
  expect(turns.map(({ aborted }) => aborted)).toEqual([true, false]);
});

it('gives a holder that did not let go the time to notice', async () => {
  const { url, pipeline, names, channel } = await stageOnNewVhost();
  await channel.assertExchange(coordinationName(names, 'lease', 'poll'), 'fanout', {
    alternateExchange: 'last',
  });
  const hub = await hubs.connect(url);
  const asked = performance.now();
  const started = await new Promise<number>((resolve) =>
    hub.coordination.lease(pipeline, 'poll', async () => resolve(performance.now())),
  );
  expect(started - asked).toBeGreaterThan(CONFIRM_EVERY_MS);
});

it('wins the lease again when its queue is deleted', async () => {
  const { channel, name, turns } = await holding();
  await channel.deleteQueue(name);
  await waitFor(() => turns.length === 2);
  expect(turns.map(({ aborted }) => aborted)).toEqual([true, false]);
});

it('leaves nothing on the broker when the lease is closed', async () => {
  const { url, name, lease } = await holding();
  const kinds = ['queues', 'exchanges'] as const;
  const found = async () =>
    (await Promise.all(kinds.map((kind) => sharedBroker().management.list(kind, url))))
      .flat()
      .filter((entry) => entry.name === name);
  expect(await found()).toHaveLength(2);
  await lease.close();
  await eventually(async () => expect(await found()).toEqual([]));
});

it('says why it cannot compete', async () => {
  const { url, pipeline, channel, names } = await stageOnNewVhost();
  await channel.assertQueue(coordinationName(names, 'lease', 'poll'), { exclusive: true });
  (await hubs.connect(url)).coordination.lease(pipeline, 'poll', async () => {});
  await eventually(() =>
    expect(hubs.log.join('\n')).toMatch(/Cannot compete for .*lease-poll.*RESOURCE.LOCKED/),
  );
});
