import { eventually, waitFor, toArray } from '../../../test/support';
import {
  AUTO,
  collect,
  consuming,
  echo,
  gate,
  MANY,
  message,
  ONE,
  range,
  useHubs,
} from './fixture.shared-spec';
import { bodyOf, envelope, NS, stageOnNewVhost, valueOf } from './wire.shared-spec';

const hubs = useHubs();
const REQUEST_ID = 'b2280000-8dd4-dde4-6373-08df68740e1b';
const askedBy = (exchange: string) => ({
  requestId: REQUEST_ID,
  responseAddress: `exchange:${exchange}?temporary=true`,
});
const event = (fields: object) => envelope('PipelineDataReceived', fields);
const nested = (depth: number) => range(depth).reduce((inner) => ({ n: inner }), {});

describe('bad input', () => {
  it.each([
    ['no JSON', '{"messageType":', {}, '_error', 'not JSON'],
    ['no UTF-8', Buffer.from(event({ value: '"Grüße"' }), 'latin1'), {}, '_error', 'not UTF-8'],
    ['an empty body', '', {}, '_error', 'not JSON'],
    ['no envelope', '{"value":"{}"}', {}, '_error', 'no MassTransit envelope'],
    ['a wrong content type', event({ value: '1' }), { contentType: 'text/xml' }, '_error', '"text/xml"'],
    ['an object as value', event({ value: {} }), {}, '_error', '"value" must be a string'],
    ['another tenant', event({ tenantId: 'other', value: '1' }), {}, '_error', 'another tenant: "other"'],
    ['another DataFlow', event({ dataFlowRtId: 'f'.repeat(24) }), {}, '_error', 'another DataFlow'],
    ['too many bytes', event({ value: '1'.repeat(3000) }), {}, '_error', 'message size limit of 2000'],
    ['an unknown type', envelope('Other', {}), {}, '_skipped', 'Unknown message type'],
    ['deeply nested headers', 'x', { headers: nested(6000) }, '_error', 'not JSON'],
    [
      'a header named __proto__',
      'x',
      { headers: { ['__proto__']: Buffer.from('x'), 0: 1 } },
      '_error',
      'not JSON',
    ],
    ['full headers', 'x', { headers: { big: 'h'.repeat(65_400) } }, '_error', 'not JSON'],
  ])('with %s is set aside once, unchanged, with its cause', async (_name, body, options, suffix, cause) => {
    const { url, pipeline, names, publish, takeOnly, depth } = await stageOnNewVhost();
    const hub = await hubs.open({
      broker: { urls: [url], instancePrefix: 'default' },
      maxMessageBytes: 2000,
    });
    const values = await collect(hub, pipeline);
    await publish(names.events, body, { ...options, expiration: 60_000 });
    await publish(names.events, event({ tenantId: 'MESHTEST', dataFlowRtId: '', value: '"next"' }));

    const moved = await takeOnly(names.events + suffix);
    expect(moved.content).toEqual(Buffer.from(body));
    expect(moved.properties).toMatchObject({ deliveryMode: 2, expiration: undefined });
    expect(moved.properties.headers!['MT-Reason']).toBe(suffix === '_error' ? 'fault' : 'dead-letter');
    await eventually(() => expect(hubs.log.filter((line) => line.includes(cause))).toHaveLength(1));
    expect(values).toEqual(['next']);
    await hub.close();
    expect(await depth(names.events)).toBe(0);
  });

  it("carries a handler's error in MassTransit's fault headers", async () => {
    const { url, pipeline, names, publish, takeOnly } = await stageOnNewVhost();
    const hub = await hubs.connect(url);
    const error = Object.assign(new RangeError('boom'), { code: 'NODE_FAILED' });
    await consuming(hub.transport.onEvent(pipeline, () => Promise.reject(error), MANY));
    await publish(names.events, event({ value: '1' }), { headers: { mine: 'kept' } });
    expect((await takeOnly(`${names.events}_error`)).properties.headers).toMatchObject({
      mine: 'kept',
      'MT-Fault-ExceptionType': 'RangeError',
      'MT-Fault-Message': 'boom',
      'MT-Fault-Code': 'NODE_FAILED',
      'MT-Fault-MessageType': 'Meshmakers.Octo.Communication.Contracts.MessageObjects.PipelineDataReceived',
      'MT-Fault-InputAddress': expect.stringMatching(
        /^rabbitmq:\/\/127\.0\.0\.1:\d+\/test-.*\/default-octo::/,
      ),
    });
  });

  it('goes on answering when a requester has gone or gave no usable address', async () => {
    const { url, pipeline, names, publish, listen } = await stageOnNewVhost();
    const handler = jest.fn(echo);
    await consuming((await hubs.connect(url)).transport.onCommand(pipeline, handler, MANY));
    const replies = await listen('here');
    for (const asker of [askedBy('gone'), { responseAddress: 'http://nowhere' }, askedBy('here')]) {
      await publish(names.commands, envelope('PipelineDataCommandRequest', { value: '1' }, asker));
    }
    await eventually(() =>
      expect(replies.map(bodyOf)).toMatchObject([{ requestId: REQUEST_ID, message: { result: '1' } }]),
    );
    await waitFor(() => hubs.log.some((line) => line.includes('the requester has gone')));
    expect(handler).toHaveBeenCalledTimes(3);
  });

  it("keeps a caller's access token out of queues, faults and logs", async () => {
    const { url, pipeline, names, publish, listen, channel, depth } = await stageOnNewVhost();
    const hub = await hubs.connect(url);
    await consuming(hub.transport.onExecute(pipeline, () => Promise.reject(new Error('boom')), MANY));
    const faults = await listen('asker');
    const request = envelope(
      'ExecutePipelineRequest',
      { pipelineInput: '1', callerAccessToken: 'se\\"cret' },
      askedBy('asker'),
    );
    await publish(names.execute, request);
    await publish(names.execute, request.slice(0, request.indexOf('cret') + 4));
    await waitFor(async () => faults.length === 1 && (await depth(`${names.own}_error`)) === 2);

    expect(bodyOf(faults[0]!).messageType[0]).toBe(
      `urn:message:MassTransit:Fault[[${NS.slice(12)}ExecutePipelineRequest]]`,
    );
    expect((await toArray(hub.setAside.list(pipeline))).map(({ kind }) => kind)).toEqual([
      'execute',
      'execute',
    ]);
    const stored = [
      await channel.get(`${names.own}_error`),
      await channel.get(`${names.own}_error`),
      ...faults,
    ];
    const everything =
      stored.map((copy: any) => copy.content + JSON.stringify(copy.properties)) + hubs.log.join();
    expect(everything).not.toContain('cret');
  });
});

describe('sending events', () => {
  it.each(['classic', 'quorum'] as const)(
    'passes events that waited in a %s queue on to a topic subscriber, in order',
    async (defaultQueueType) => {
      const { url, pipeline, names, subscribeToTopic, depth } = await stageOnNewVhost({ defaultQueueType });
      const hub = await hubs.connect(url);
      await Promise.all(range(20).map((n) => hub.transport.sendEvent(pipeline, message(n), AUTO)));
      await eventually(async () => expect(await depth(names.events)).toBe(20));
      // Lets the sender try the topic in vain.
      await new Promise((resolve) => setTimeout(resolve, 2200));
      const received = await subscribeToTopic();
      await waitFor(() => hubs.log.some((line) => line.startsWith('Passed 20 ')));
      await eventually(() => expect(received.map(valueOf)).toEqual(range(20)));
      expect(await depth(names.events)).toBe(0);
    },
  );

  it('passes on what an earlier run left waiting', async () => {
    const { url, pipeline, subscribeToTopic } = await stageOnNewVhost();
    const earlier = await hubs.connect(url);
    await earlier.transport.sendEvent(pipeline, message('old'), AUTO);
    await earlier.close();
    const received = await subscribeToTopic();
    (await hubs.connect(url)).transport.prepareTarget(pipeline, 'auto');
    await eventually(() => expect(received.map(valueOf)).toEqual(['old']));
  });

  it('reaches a queue-style adapter, each event once and in order', async () => {
    const { url, pipeline, names, channel } = await stageOnNewVhost();
    const received: number[] = [];
    await channel.assertQueue(names.events);
    await channel.consume(names.events, (raw) => received.push(valueOf(raw!)), { noAck: true });
    const hub = await hubs.connect(url);
    for (const round of range(30)) {
      await Promise.all(
        range(10).map((n) => hub.transport.sendEvent(pipeline, message(round * 10 + n), AUTO)),
      );
    }
    await eventually(() => expect(received).toEqual(range(300)));
  });

  it('treats a topic without subscribers as an outage', async () => {
    const { url, pipeline, names, subscribeToTopic, depth } = await stageOnNewVhost();
    const hub = await hubs.connect(url);
    const sends = range(3).map((n) => hub.transport.sendEvent(pipeline, message(n), { style: 'topic' }));
    await eventually(() => expect(hub.transport.outageOf(pipeline)).toBe('nobody was listening'));
    const received = await subscribeToTopic();
    await Promise.all(sends);
    await eventually(() => expect(received.map(valueOf).sort()).toEqual(range(3)));
    expect(hub.transport.outageOf(pipeline)).toBeUndefined();
    expect(await depth(names.events)).toBeUndefined();
  });
});

describe('command queues', () => {
  it('stands by while an adapter owns the queue, sends it local commands too, and then takes over', async () => {
    const { url, pipeline, names, listen, publish, channel } = await stageOnNewVhost();
    const requests = await listen(names.commands);
    const hub = await hubs.connect(url);
    const subscription = hub.transport.onCommand(pipeline, echo, MANY);
    await waitFor(() => subscription.state === 'standing-by');
    expect(subscription.reason).toContain('another service owns');

    const reply = hub.transport.sendCommand(pipeline, message(1), 20_000);
    const { requestId, responseAddress } = bodyOf(await waitFor(() => requests[0]));
    const response = envelope(
      'PipelineDataCommandResponse',
      { Success: true, Result: '"theirs"' },
      { requestId },
    );
    await publish(new URL(responseAddress).pathname.split('/').pop()!, response);
    expect(await reply).toEqual({ success: true, result: '"theirs"' });

    await channel.deleteQueue(names.commands);
    await consuming(subscription);
    expect(await hub.transport.sendCommand(pipeline, message(2, { awaitedBy: ['x'] }), 20_000)).toMatchObject(
      {
        result: '2',
      },
    );
  });

  it("serves the DataFlow's older execute name only for its sole execute target", async () => {
    const { url, pipeline, names, publish, depth } = await stageOnNewVhost();
    const hub = await hubs.connect(url);
    const handler = jest.fn().mockResolvedValue(undefined);
    await (await consuming(hub.transport.onExecute(pipeline, handler, MANY))).close();
    expect(await depth(names.olderExecute)).toBeUndefined();

    hub.transport.onExecute(pipeline, handler, { ...MANY, isSoleExecuteTarget: true });
    await waitFor(async () => (await depth(names.olderExecute)) === 0);
    await consuming(hub.transport.onCommand(pipeline, echo, MANY));
    await publish(names.olderExecute, envelope('ExecutePipelineRequest', { pipelineInput: '1' }));
    await eventually(() => expect(handler.mock.calls[0]![0]).toEqual({ input: '1', isDryRun: false }));
  });
});

it('skips a tick while a newer one waits', async () => {
  const { url, pipeline, names, publish, depth } = await stageOnNewVhost();
  const finish = gate();
  const handler = jest.fn(() => finish.opened);
  const subscription = await consuming(
    (await hubs.connect(url)).transport.onTick(pipeline, handler, { ...ONE, concurrent: false }),
  );
  const type =
    'urn:message:Meshmakers.Octo.Services.Common.DistributionEventHub.Messages:PipelineTriggerSchedule';
  const tick = JSON.stringify({ messageType: [type], message: { tenantId: 'meshTest' } });
  await publish(names.ticks, tick);
  await waitFor(() => handler.mock.calls.length === 1);
  for (let n = 0; n < 4; n++) await publish(names.ticks, tick);
  finish.open();
  await waitFor(async () => (await depth(names.ticks)) === 0);
  await subscription.close();
  expect(handler).toHaveBeenCalledTimes(2);
});

it('takes fewer messages at once while they are large', async () => {
  const { url, pipeline } = await stageOnNewVhost();
  const hub = await hubs.connect(url);
  const large = message('x'.repeat(8_000_000));
  for (let n = 0; n < 8; n++) await hub.transport.sendEvent(pipeline, large, { style: 'queue' });
  const handler = jest.fn(() => new Promise<void>(() => {}));
  hub.transport.onEvent(pipeline, handler, { concurrency: 64 });
  await waitFor(() => handler.mock.calls.length >= 4);
  expect(await hub.transport.statistics(pipeline)).toMatchObject({ backlog: 4 });
});

it.each(['classic', 'quorum'] as const)(
  'retires a pipeline on %s queues without losing its backlog',
  async (defaultQueueType) => {
    const { url, pipeline, names, subscribeToTopic, depth } = await stageOnNewVhost({ defaultQueueType });
    const hub = await hubs.connect(url);
    await (await consuming(hub.transport.onEvent(pipeline, async () => {}, MANY))).close();
    await (await consuming(hub.transport.onReplay(pipeline, async () => {}))).close();
    for (const n of range(3)) await hub.transport.sendEvent(pipeline, message(n), { style: 'topic' });
    expect(await hub.transport.retire(pipeline)).toEqual({
      passedOn: 0,
      deleted: [names.replay],
      kept: [{ queue: names.events, reason: 'it holds 3 message(s)' }],
    });

    const received = await subscribeToTopic();
    expect(await hub.transport.retire(pipeline)).toEqual({ passedOn: 3, deleted: [names.events], kept: [] });
    await hub.transport.sendEvent(pipeline, message(3), AUTO);
    await eventually(() => expect(received.map(valueOf)).toEqual(range(4)));
    expect(await depth(names.events)).toBeUndefined();
  },
);

it('refuses to retire a pipeline that a host still runs, which goes on hearing the topic', async () => {
  const { url, pipeline } = await stageOnNewVhost();
  const hub = await hubs.connect(url);
  const values = await collect(hub, pipeline);
  await consuming(hub.transport.onReplay(pipeline, async () => {}));
  await expect(hub.transport.retire(pipeline)).rejects.toThrow('A host still runs the pipeline');
  await hub.transport.sendEvent(pipeline, message(1), { style: 'topic' });
  await eventually(() => expect(values).toEqual([1]));
});
