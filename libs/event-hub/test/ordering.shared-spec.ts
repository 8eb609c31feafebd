import { setTimeout as sleep } from 'node:timers/promises';
import { HandBackError } from '@dataflow-host/common';
import { eventually, toArray, waitFor } from '../../../test/support';
import { type EventHub, type EventOptions, type HubOptions, RedeliverError } from '../src';
import { consuming, gate, message, newPipeline, range, useHubs } from './fixture.shared-spec';

/** An event is a text like "a3": its key is the letter. */
export const byLetter = (partitions = 1) => ({
  partitions,
  keyOf: (value: string | null) => /[a-z]+/.exec(value ?? '')?.[0],
});
export const row = (key: string, count: number) => range(count).map((n) => key + n);
export const ofKey = (key: string, values: string[]) =>
  values.filter((value) => value.replace(/\d+/, '') === key);

/** What redelivery and ordering do on every transport. */
export function orderingContract(place: () => Promise<Partial<HubOptions>>, partitions = 1) {
  const hubs = useHubs();
  const ordering = byLetter(partitions);
  let options: Partial<HubOptions>;
  let hub: EventHub;
  let pipeline: ReturnType<typeof newPipeline>;
  let done: string[];

  const send = (...values: string[]) =>
    Promise.all(values.map((value) => hub.transport.sendEvent(pipeline, message(value), { style: 'queue' })));
  const subscribe = (more: Partial<EventOptions>, work: (value: string, attempt: number) => unknown) =>
    consuming(
      hub.transport.onEvent(
        pipeline,
        async ({ value, attempt = 1 }) => {
          await work(JSON.parse(value!), attempt);
          done.push(JSON.parse(value!));
        },
        { concurrency: 8, ...more },
      ),
    );
  const later = () => Promise.reject(new RedeliverError('not now'));
  const hasStatistics = (policy: Partial<EventOptions>, expected: object) =>
    eventually(async () => expect(await hub.transport.statistics(pipeline, policy)).toMatchObject(expected));

  beforeAll(async () => void (options = await place()));
  beforeEach(async () => {
    hub = await hubs.open(options);
    pipeline = newPipeline();
    done = [];
  });

  it.each([undefined, ordering])(
    'brings a failed event back after each delay, then sets it aside (%j)',
    async (ordering) => {
      const tries: { at: number; attempt?: number; messageId: string; isReplay?: boolean }[] = [];
      const handler = async ({ attempt = 1, messageId, isReplay = false }) => {
        tries.push({ at: Date.now(), attempt, messageId, isReplay });
        await later();
      };
      await consuming(
        hub.transport.onEvent(pipeline, handler, { concurrency: 1, redelivery: [50, 200], ordering }),
      );
      await send('a0');
      await hasStatistics({}, { setAside: 1 });
      expect(await toArray(hub.setAside.list(pipeline))).toMatchObject([
        { value: '"a0"', reason: 'not now', attempts: 3 },
      ]);
      expect(tries[1]!.at - tries[0]!.at).toBeGreaterThanOrEqual(49);
      expect(tries[2]!.at - tries[1]!.at).toBeGreaterThanOrEqual(199);

      await hub.setAside.replay(pipeline);
      await waitFor(() => tries.length === 6);
      expect(tries.map(({ attempt }) => attempt)).toEqual([1, 2, 3, 1, 2, 3]);
      expect(tries.map(({ isReplay }) => isReplay)).toEqual([false, false, false, true, false, false]);
      expect(new Set(tries.map(({ messageId }) => messageId)).size).toBe(1);
    },
  );

  it('skips redelivery for a final failure, and goes on with its key', async () => {
    await subscribe(
      { redelivery: [60_000], ordering },
      (value) => value === 'a0' && Promise.reject(new Error('bad')),
    );
    await send('a0', 'a1');
    await eventually(() => expect(done).toEqual(['a1']));
    await hasStatistics({}, { setAside: 1, redelivering: 0 });
  });

  it('counts an event that waits, and runs others meanwhile', async () => {
    const policy = { concurrency: 1, redelivery: [60_000] };
    await subscribe(policy, (value) => value === 'a0' && later());
    await send('a0', 'a1');
    await eventually(() => expect(done).toEqual(['a1']));
    await hasStatistics(policy, { redelivering: 1, backlog: 0 });
  });

  it('runs the events of a key one at a time and in order, and other keys beside them', async () => {
    const running = new Set<string>();
    let mostAtOnce = 0;
    let handedBack = false;
    await subscribe({ ordering }, async (value) => {
      if (value === 'b7' && !handedBack) throw ((handedBack = true), new HandBackError('down'));
      if (running.has(value[0]!)) throw new Error('overlap');
      mostAtOnce = Math.max(mostAtOnce, running.add(value[0]!).size);
      await sleep(value.length % 2 === 0 ? 10 : 1);
      running.delete(value[0]!);
    });
    await send(...range(30).flatMap((n) => [...'abcd'].map((key) => key + n)));
    await waitFor(() => done.length === 120);
    for (const key of 'abcd') expect(ofKey(key, done)).toEqual(row(key, 30));
    expect(mostAtOnce).toBeGreaterThan(1);
  });

  it('holds back only the key of an event that waits, also through a restart', async () => {
    const policy = { redelivery: range(200).map(() => 300), ordering };
    const first = await subscribe(policy, (value) => value === 'a1' && later());
    await send(...row('a', 300), ...row('b', 3));
    await eventually(() => expect(done.toSorted()).toEqual(['a0', 'b0', 'b1', 'b2']));
    await hasStatistics(policy, { redelivering: 1, heldBack: 298 });
    await first.close();
    await hub.close();

    hub = await hubs.open(options);
    const attempts: number[] = [];
    await subscribe(
      policy,
      (value, attempt) =>
        (value === 'a1' && attempts.push(attempt)) || (value === 'a5' && attempt === 1 && later()),
    );
    await send('a300');
    await waitFor(() => done.length >= 304);
    expect(ofKey('a', done)).toEqual(row('a', 301));
    expect(attempts[0]).toBeGreaterThan(1);
    await hasStatistics(policy, { redelivering: 0, heldBack: 0, backlog: 0, setAside: 0 });
  });

  it('does not let the many events of one slow key block the others', async () => {
    const slow = gate();
    await subscribe({ ordering }, (value) => value === 'a0' && slow.opened);
    const others = range(26).map((n) => `k${String.fromCharCode(97 + n)}0`);
    const sent = send(...row('a', 300), ...others);
    await waitFor(() => done.length === others.length);
    slow.open();
    await sent;
    await eventually(() => expect(ofKey('a', done)).toEqual(row('a', 300)));
  });

  it('runs what still waits after the ordering is taken away', async () => {
    const policy = { redelivery: [1000, 1000, 1000], ordering };
    const first = await subscribe(policy, (value) => value === 'a0' && later());
    await send(...row('a', 3));
    await hasStatistics(policy, { heldBack: 2 });
    await first.close();
    await subscribe({}, () => {});
    await eventually(() => expect(done).toEqual(row('a', 3)));
  });
}
