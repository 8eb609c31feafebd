import { HandBackError, RequestTimeoutError, TooLargeError } from '@dataflow-host/common';
import { eventually, waitFor, toArray } from '../../../test/support';
import { type EventHub, type HubOptions } from '../src';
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

/**
 * What every hub does. Hubs opened with the same `place` share their broker or state folder. With
 * `separateSender`, messages come from a second hub, as they would from another process.
 */
export function hubContract(place: () => Promise<Partial<HubOptions>>, { separateSender = false } = {}) {
  const hubs = useHubs();
  let options: Partial<HubOptions>;
  let hub: EventHub;
  let sender: EventHub;
  let pipeline: ReturnType<typeof newPipeline>;
  const fail = async (): Promise<never> => {
    throw new Error('boom');
  };
  const setAside = (count: number) =>
    eventually(async () => {
      const messages = await toArray(hub.setAside.list(pipeline));
      expect(messages).toHaveLength(count);
      return messages;
    });

  beforeAll(async () => void (options = { ...(await place()), maxMessageBytes: 100_000 }));
  beforeEach(async () => {
    hub = await hubs.open(options);
    sender = separateSender ? await hubs.open(options) : hub;
    pipeline = newPipeline();
  });

  describe('events', () => {
    it('arrive with every field, and their value untouched', async () => {
      const sent = message(0, {
        value: '{"2":6.0,"1":9007199254740993,"text":"Grüße 😀 \\ud800 \\"<&>\\"","none":null}',
        externalReceived: '2027-01-01T00:00:00.1234567Z',
        hops: 7,
        traceParent: '00-4554f99fa96a1055372a4fee69e25b98-53cc65c9c7d2dcb4-01',
      });
      const handler = jest.fn(async () => {});
      await consuming(hub.transport.onEvent(pipeline, handler, MANY));
      await sender.transport.sendEvent(pipeline, sent, AUTO);
      await eventually(() =>
        expect(handler.mock.calls).toMatchObject([[{ ...sent, messageId: expect.any(String) }, {}]]),
      );
    });

    it.each(['auto', 'topic', 'queue'] as const)('keep their order in the style %s', async (style) => {
      const values = await collect(hub, pipeline, ONE);
      await Promise.all(range(200).map((n) => sender.transport.sendEvent(pipeline, message(n), { style })));
      await eventually(() => expect(values).toEqual(range(200)));
    });

    it('wait for a pipeline that subscribes later', async () => {
      const sends = range(5).map((n) => sender.transport.sendEvent(pipeline, message(n), AUTO));
      await eventually(async () =>
        expect(await hub.transport.statistics(pipeline)).toMatchObject({ consumers: 0, backlog: 5 }),
      );
      const values = await collect(hub, pipeline, ONE);
      await Promise.all(sends);
      await eventually(() => expect(values).toEqual(range(5)));
    });

    it('find their pipeline whatever the case of its ids', async () => {
      const values = await collect(hub, pipeline);
      const shouted = { tenantId: 'MESHTEST', dataFlowRtId: pipeline.dataFlowRtId.toUpperCase() };
      await sender.transport.sendEvent({ ...pipeline, ...shouted }, message(1), AUTO);
      await eventually(() => expect(values).toEqual([1]));
    });

    it('are not sent after their send was given up', async () => {
      const controller = new AbortController();
      const send = sender.transport.sendEvent(pipeline, message('late'), {
        style: 'topic',
        signal: controller.signal,
      });
      setTimeout(() => controller.abort(new Error('given up')), 100);
      await expect(send).rejects.toThrow('given up');
      const values = await collect(hub, pipeline);
      await sender.transport.sendEvent(pipeline, message('next'), { style: 'topic' });
      await eventually(() => expect(values).toEqual(['next']));
    });

    it('are refused by name when they are too large', async () => {
      const send = sender.transport.sendEvent(pipeline, message('é'.repeat(60_000)), AUTO);
      await expect(send).rejects.toThrow(TooLargeError);
      await expect(send).rejects.toThrow('message size limit of 100000');
    });

    it('in hand are finished before a subscription has closed', async () => {
      const [started, finish] = [gate(), gate()];
      const order: string[] = [];
      const handler = async () => {
        started.open();
        await finish.opened;
        order.push('handled');
      };
      const subscription = hub.transport.onEvent(pipeline, handler, MANY);
      const send = sender.transport.sendEvent(pipeline, message(1), AUTO);
      await started.opened;
      setTimeout(finish.open, 100);
      await subscription.close().then(() => order.push('closed'));
      await send;
      expect(order).toEqual(['handled', 'closed']);
      expect(subscription.state).toBe('closed');
      // A quorum queue's counts lag behind.
      await eventually(async () =>
        expect(await hub.transport.statistics(pipeline)).toMatchObject({
          consumers: 0,
          backlog: 0,
          setAside: 0,
        }),
      );
    });
  });

  describe('commands', () => {
    it('each get their own reply', async () => {
      await consuming(hub.transport.onCommand(pipeline, echo, MANY));
      const replies = await Promise.all(
        range(100).map((n) => sender.transport.sendCommand(pipeline, message(n), 20_000)),
      );
      expect(replies).toEqual(range(100).map((n) => ({ success: true, result: String(n) })));
    });

    it('report a failed pipeline, and set nothing aside', async () => {
      hub.transport.onCommand(
        pipeline,
        async () => ({ success: false, errorMessage: 'no such order' }),
        MANY,
      );
      const reply = await sender.transport.sendCommand(pipeline, message(1), 20_000);
      expect(reply).toEqual({ success: false, errorMessage: 'no such order' });
      await setAside(0);
    });

    it('report a handler that throws, and are set aside', async () => {
      await consuming(hub.transport.onCommand(pipeline, fail, MANY));
      expect(await sender.transport.sendCommand(pipeline, message(1), 20_000)).toEqual({
        success: false,
        errorMessage: 'boom',
      });
      expect(await setAside(1)).toMatchObject([{ kind: 'command', reason: 'boom', value: '1' }]);
    });

    it('report a result that is too large', async () => {
      await consuming(
        hub.transport.onCommand(pipeline, async () => ({ success: true, result: '1'.repeat(200_000) }), MANY),
      );
      const reply = await sender.transport.sendCommand(pipeline, message(1), 20_000);
      expect(reply).toEqual({ success: false, errorMessage: expect.stringContaining('message size limit') });
    });

    it('reach a target that appears within the timeout', async () => {
      const reply = sender.transport.sendCommand(pipeline, message(1), 20_000);
      setTimeout(() => hub.transport.onCommand(pipeline, echo, MANY), 200);
      expect(await reply).toEqual({ success: true, result: '1' });
    });

    it('say that nobody was listening, and do not run afterwards', async () => {
      await eventually(() =>
        expect(sender.transport.sendCommand(pipeline, message('late'), 300)).rejects.toThrow(
          'No reply within 0.3 s: nobody was listening',
        ),
      );
      const handler = jest.fn(echo);
      await consuming(hub.transport.onCommand(pipeline, handler, MANY));
      await sender.transport.sendCommand(pipeline, message('next'), 20_000);
      expect(handler.mock.calls.map(([{ value }]) => value)).toEqual(['"next"']);
    });

    it('time out on a slow target without blaming its absence', async () => {
      await consuming(hub.transport.onCommand(pipeline, () => new Promise(() => {}), MANY));
      await eventually(async () => {
        const error = await sender.transport.sendCommand(pipeline, message(1), 300).catch((thrown) => thrown);
        expect(error).toBeInstanceOf(RequestTimeoutError);
        expect(error.message).toBe('No reply within 0.3 s');
      });
    });

    it('that call their own pipeline do not starve, however deep', async () => {
      const countDown = async ({ value }: any, context: any) => {
        if (value === '0') return { success: true as const, result: '"bottom"' };
        const endWaiting = context.beginWaiting();
        return sender.transport.sendCommand(pipeline, message(Number(value) - 1), 30_000).finally(endWaiting);
      };
      await consuming(hub.transport.onCommand(pipeline, countDown, ONE));
      const replies = await Promise.all(
        range(10).map(() => sender.transport.sendCommand(pipeline, message(12), 30_000)),
      );
      expect(replies).toEqual(range(10).map(() => ({ success: true, result: '"bottom"' })));
    });
  });

  describe('execute requests', () => {
    const started = {
      started: true,
      executionId: 'cf5a56ff-db39-4941-89b8-b20c9a03548d',
      startTime: '2027-01-02T00:00:00Z',
    } as const;

    it('are answered while the run goes on', async () => {
      const finish = gate();
      const handler = jest.fn(async (_request, reply) => {
        reply(started);
        await finish.opened;
      });
      hub.transport.onExecute(pipeline, handler, MANY);
      expect(
        await sender.transport.sendExecute(pipeline, { input: '{"a":1}', isDryRun: true }, 20_000),
      ).toEqual(started);
      expect(handler.mock.calls[0]![0]).toEqual({ input: '{"a":1}', isDryRun: true });
      finish.open();
    });

    it('that cannot be finished after their answer are set aside', async () => {
      const handler = async (_request: unknown, reply: any) => {
        reply(started);
        throw new HandBackError('shutting down');
      };
      hub.transport.onExecute(pipeline, handler, MANY);
      expect(await sender.transport.sendExecute(pipeline, { input: '[1]', isDryRun: false }, 20_000)).toEqual(
        started,
      );
      expect(await setAside(1)).toMatchObject([{ kind: 'execute', reason: 'shutting down', value: '[1]' }]);
    });
  });

  describe('what is set aside', () => {
    async function failEvents(count: number) {
      const subscription = await consuming(hub.transport.onEvent(pipeline, fail, ONE));
      for (const n of range(count)) await sender.transport.sendEvent(pipeline, message(n), AUTO);
      await waitFor(() => hubs.log.filter((line) => line.includes('set aside')).length === count);
      await subscription.close();
      return setAside(count);
    }

    it('is listed oldest first with its reason, the same each time, and logged once', async () => {
      const messages = await failEvents(3);
      expect(messages).toMatchObject(
        range(3).map((n) => ({ kind: 'event', reason: 'boom', value: String(n) })),
      );
      expect(new Set(messages.map(({ id }) => id)).size).toBe(3);
      expect(await toArray(hub.setAside.list(pipeline))).toEqual(messages);
      expect(await toArray(hub.setAside.list(pipeline, { limit: 2 }))).toEqual(messages.slice(0, 2));
      await eventually(async () => expect((await hub.transport.statistics(pipeline)).setAside).toBe(3));
      expect(hubs.log.filter((line) => /set aside.*boom/.test(line))).toHaveLength(3);
    });

    it('survives any number of listings', async () => {
      const messages = await failEvents(2);
      for (let round = 0; round < 25; round++)
        expect(await toArray(hub.setAside.list(pipeline))).toEqual(messages);
    });

    it('is purged by selection', async () => {
      await failEvents(4);
      expect(await hub.setAside.purge(pipeline, { matches: ({ value }) => value !== '0', limit: 2 })).toBe(2);
      expect((await setAside(2)).map(({ value }) => value)).toEqual(['0', '3']);
    });

    it('is replayed by another process to a running host, under the same id', async () => {
      const [, second] = await failEvents(2);
      const handler = jest.fn().mockResolvedValue(undefined);
      await consuming(hub.transport.onEvent(pipeline, handler, MANY));
      const other = await hubs.open(options);
      expect(await other.setAside.replay(pipeline, { matches: ({ id }) => id === second!.id })).toBe(1);
      await eventually(() =>
        expect(handler.mock.calls).toMatchObject([
          [{ value: '1', messageId: second!.id, isReplay: true }, {}],
        ]),
      );
      await setAside(1);
    });

    it('is replayed to the next host that starts, whatever its kind', async () => {
      await failEvents(1);
      await consuming(hub.transport.onCommand(pipeline, fail, MANY));
      await sender.transport.sendCommand(pipeline, message('command'), 20_000);
      hub.transport.onExecute(pipeline, fail, MANY);
      await sender.transport.sendExecute(pipeline, { input: '"execute"', isDryRun: false }, 20_000);
      await hub.setAside.add(pipeline, { kind: 'records', value: '[{"a":6.0}]', reason: 'bad rows' });
      expect((await setAside(4)).map(({ kind }) => kind)).toEqual(['event', 'command', 'execute', 'records']);
      await hub.close();

      hub = await hubs.open(options);
      expect(await hub.setAside.replay(pipeline)).toBe(4);
      const seen: unknown[] = [];
      hub.transport.onEvent(pipeline, async ({ value }) => void seen.push(value), MANY);
      hub.transport.onCommand(pipeline, (command) => (seen.push(command.value), echo(command)), MANY);
      hub.transport.onExecute(pipeline, async ({ input }) => void seen.push(input), MANY);
      hub.transport.onReplay(pipeline, async ({ kind, value }) => void seen.push(`${kind} ${value}`));
      await eventually(() =>
        expect(seen.sort()).toEqual(['"command"', '"execute"', '0', 'records [{"a":6.0}]']),
      );
      await setAside(0);
    });

    it('comes back, once, when its replay fails', async () => {
      await hub.setAside.add(pipeline, { kind: 'run', value: '{}', reason: 'first' });
      const handler = jest.fn(fail);
      await consuming(hub.transport.onReplay(pipeline, handler));
      expect(await hub.setAside.replay(pipeline)).toBe(1);
      expect(await setAside(1)).toMatchObject([{ kind: 'run', value: '{}', reason: 'boom' }]);
      expect(handler).toHaveBeenCalledTimes(1);
    });

    it('is kept by retire', async () => {
      const [first] = await failEvents(1);
      const { kept } = await hub.transport.retire(pipeline);
      expect(kept).toEqual([{ queue: expect.any(String), reason: 'it holds 1 message(s)' }]);
      expect(await setAside(1)).toEqual([first]);
    });
  });

  describe('leases and state', () => {
    it('hand over only after the work has ended, with what it remembered', async () => {
      const order: string[] = [];
      const first = hub.coordination.lease(pipeline, 'files/in', async (held) => {
        await new Promise((resolve) => held.addEventListener('abort', resolve));
        await hub.coordination.state(pipeline, 'files/in').write('seen: ä.csv');
        order.push('first ended');
      });
      await waitFor(() => first.state === 'held');
      const second = sender.coordination.lease(pipeline, 'files/in', async () => {
        order.push(`second read ${await sender.coordination.state(pipeline, 'files/in').read()}`);
      });
      await waitFor(() => second.state === 'standing-by');
      await first.close();
      await eventually(() => expect(order).toEqual(['first ended', 'second read seen: ä.csv']));
      expect([first.state, second.state]).toEqual(['closed', 'held']);
    });

    it('start work again that failed', async () => {
      const work = jest.fn(async () => {}).mockRejectedValueOnce(new Error('boom'));
      hub.coordination.lease(pipeline, 'poll', work);
      await eventually(() => expect(work).toHaveBeenCalledTimes(2));
    });

    it('keep the last text for the next process, however often it is read', async () => {
      const state = hub.coordination.state(pipeline, 'a');
      expect(await state.read()).toBeUndefined();
      await Promise.all(range(5).map((n) => state.write(`text ${n}`)));
      await hub.close();
      const next = await hubs.open(options);
      for (let round = 0; round < 25; round++)
        expect(await next.coordination.state(pipeline, 'a').read()).toBe('text 4');
      expect(await next.coordination.state(pipeline, 'A').read()).toBeUndefined();
    });
  });

  it('hands back what still waits when it closes', async () => {
    const waiting = [
      sender.transport.sendEvent(pipeline, message(1), { style: 'topic' }),
      sender.transport.sendCommand(pipeline, message(1), 20_000),
    ].map((send) => send.catch((error) => error));
    await sender.close();
    for (const error of await Promise.all(waiting)) expect(error).toBeInstanceOf(HandBackError);
    await expect(sender.transport.sendEvent(pipeline, message(1), AUTO)).rejects.toThrow(HandBackError);
    expect(sender.transport.status.state).toBe('closed');
  });
}
