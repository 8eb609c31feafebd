import { setTimeout as sleep } from 'node:timers/promises';
import { HandBackError } from '@dataflow-host/common';
import { eventually, newVhost, startProxy, type VhostOptions, waitFor } from '../../../test/support';
import { type EventOptions, RedeliverError } from '../src';
import { message, range, useHubs } from './fixture.shared-spec';
import { byLetter, ofKey, orderingContract, row } from './ordering.shared-spec';
import { envelope, stageOnNewVhost } from './wire.shared-spec';

const QUORUM = { restrictedUser: true, defaultQueueType: 'quorum' } as const;
const KEYS = [...'abcdefghijkl'];
const on = (options: VhostOptions) => async () => ({
  broker: { urls: [await newVhost(options)], instancePrefix: 'default' },
});

describe('one partition on classic queues', () => orderingContract(on({})));
describe('two partitions on quorum queues, as a restricted user', () => orderingContract(on(QUORUM), 2));

describe('replicas', () => {
  const hubs = useHubs();

  async function cluster(vhost: VhostOptions) {
    const stage = await stageOnNewVhost(vhost);
    const sender = await hubs.connect(stage.url);
    const done: string[] = [];
    const running = new Set<string>();
    const overlaps: string[] = [];
    let sent = 0;
    return {
      ...stage,
      done,
      /** Every 13th event fails once. */
      async start(partitions: number, more: Partial<EventOptions> = {}) {
        const proxy = await startProxy(stage.url);
        const hub = await hubs.connect(proxy.through(stage.url));
        const replica = { runs: 0, proxy, hub, stop: () => subscription.close().then(() => hub.close()) };
        const subscription = hub.transport.onEvent(
          stage.pipeline,
          async ({ value, attempt }, delivery) => {
            const text: string = JSON.parse(value!);
            if (!delivery.begin()) throw new HandBackError('withdrawn');
            if (running.has(text[0]!)) overlaps.push(text);
            running.add(text[0]!);
            await sleep(3);
            running.delete(text[0]!);
            if (Number(text.slice(1)) % 13 === 5 && attempt === 1) throw new RedeliverError('not now');
            replica.runs++;
            done.push(text);
          },
          { concurrency: 8, redelivery: [20], ordering: byLetter(partitions), ...more },
        );
        return replica;
      },
      async sendRound() {
        const values = KEYS.map((key) => key + sent);
        sent++;
        await Promise.all(
          values.map((value) =>
            sender.transport.sendEvent(stage.pipeline, message(value), { style: 'queue' }),
          ),
        );
      },
      /** Sends until `isDone`. */
      async sendUntil(isDone: () => unknown) {
        await waitFor(async () => (await this.sendRound(), isDone()), { intervalMs: 10 });
      },
      async expectAllInOrder({ mayRepeat = false } = {}) {
        await waitFor(() => new Set(done).size === sent * KEYS.length);
        for (const key of KEYS) {
          const values = ofKey(key, done);
          expect(mayRepeat ? [...new Set(values)] : values).toEqual(row(key, sent));
        }
        expect(overlaps).toEqual([]);
      },
    };
  }

  it('share the partitions, and keep the order through a rolling restart that changes their number', async () => {
    const test = await cluster(QUORUM);
    const old = [await test.start(4), await test.start(4)];
    await test.sendUntil(() => old.every(({ runs }) => runs > 50));
    const next = [];
    for (const replica of old) {
      next.push(await test.start(3));
      await Promise.all([replica.stop(), test.sendRound()]);
    }
    await test.sendUntil(() => next.every(({ runs }) => runs > 50));
    await test.expectAllInOrder();
    expect(await test.depth(`${test.names.own}::partition-1-of-4`)).toBeUndefined();
  });

  it('keep the order from one partition to several, and when connections are cut', async () => {
    const test = await cluster({});
    const first = await test.start(1);
    await test.sendUntil(() => first.runs > 100);
    const next = [await test.start(2), await test.start(2)];
    first.proxy.cut();
    await test.sendRound();
    await first.stop();
    await test.sendUntil(() => next.every(({ runs }) => runs > 50));
    await next[0]!.proxy.close();
    const before = next[1]!.runs;
    await test.sendUntil(() => next[1]!.runs > before + 200);
    await test.expectAllInOrder({ mayRepeat: true });
  });

  it('run equal events without an id each, but a repeated id once', async () => {
    const test = await cluster({});
    await test.start(1);
    await waitFor(async () => (await test.depth(test.names.events)) === 0);
    await test.sendRound();
    const body = (value: string, more = {}) =>
      envelope('PipelineDataReceived', { value: `"${value}"` }, more);
    const repeated = body('z1', { messageId: 'one' });
    for (const each of [body('z0'), body('z0'), repeated, body('z2'), repeated, body('z3')])
      await test.publish(test.names.events, each);
    await eventually(() => expect(ofKey('z', test.done)).toEqual(['z0', 'z0', 'z1', 'z2', 'z3']));
  });

  it('keep an event first of its key through many redeliveries', async () => {
    const { url, pipeline } = await stageOnNewVhost(QUORUM);
    const hub = await hubs.connect(url);
    const done: unknown[] = [];
    const handler = async ({ value, attempt = 1 }) => {
      if (value === '"a0"' && attempt < 30) throw new RedeliverError('not now');
      if (value === '"a1"' && ++handedBack < 2) throw new HandBackError('down');
      done.push(value);
    };
    let handedBack = 0;
    const policy = { redelivery: range(30).map(() => 1), ordering: byLetter() };
    hub.transport.onEvent(pipeline, handler, { concurrency: 1, runTimeoutMs: 1, ...policy });
    for (const value of row('a', 3))
      await hub.transport.sendEvent(pipeline, message(value), { style: 'queue' });
    await eventually(() => expect(done).toEqual(['"a0"', '"a1"', '"a2"']));
  });

  it('return unordered events that wait too long for their turn, in order', async () => {
    const { url, pipeline, names, depth } = await stageOnNewVhost();
    const hub = await hubs.connect(url);
    for (const n of range(6)) await hub.transport.sendEvent(pipeline, message(n), { style: 'queue' });
    const done: unknown[] = [];
    // The first run lasts until all but one of the prefetched events are back in the queue.
    let turn: Promise<unknown> = Promise.resolve();
    const run = async (value: string | null, begin: () => boolean) => {
      if (!begin()) throw new HandBackError('withdrawn');
      if (value === '0') await waitFor(async () => (await depth(names.events)) === 4);
      done.push(Number(value));
    };
    hub.transport.onEvent(
      pipeline,
      ({ value }, delivery) => {
        const mine = turn.then(() => run(value, () => delivery.begin()));
        turn = mine.catch(() => {});
        return mine;
      },
      { concurrency: 1, runTimeoutMs: 3000 },
    );
    await eventually(() => expect(done).toEqual(range(6)));
  });
});
