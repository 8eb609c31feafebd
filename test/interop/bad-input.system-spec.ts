import { randomUUID } from 'node:crypto';
import type { ConfirmChannel } from 'amqplib';
import { eventually, type Host, newVhost, sharedBroker, startHost } from '../support';
import { elsewhere, hosted, sendTo, writeDataFlow } from './data-flow';
import { commandExchange, eventQueue, rtId } from './names';
import { type Peer, startPeer } from './peer';
import { CONTENT_TYPE, envelope, openChannel } from './wire';

const [RELAY, SINK] = [20, 30].map(rtId);
const QUEUE = eventQueue(RELAY);
let url: string, host: Host, peer: Peer, channel: ConfirmChannel;

beforeAll(async () => {
  url = await newVhost({ restrictedUser: true });
  const file = writeDataFlow([hosted(RELAY, [sendTo(SINK)]), elsewhere(SINK)]);
  [host, peer, channel] = await Promise.all([
    startHost(['run', file, '--broker', url]),
    startPeer({ url }),
    openChannel(url),
  ]);
  await peer.listen(SINK, ['queue']);
});
beforeEach(() => {
  peer.received.length = 0;
  host.stderr = '';
});

async function publish(exchange: string, body: string | Buffer, contentType = CONTENT_TYPE) {
  channel.publish(exchange, '', Buffer.from(body), { contentType, persistent: true });
  await channel.waitForConfirms();
}

const filledQueues = async () =>
  (await sharedBroker().management.list('queues', url)).filter(({ messages }) => messages > 0);

/** Waits until the whole vhost holds one message, in a durable queue whose name ends so, and takes it out. */
async function takeOnlyMessage(suffix: string) {
  const [{ name }] = await eventually(async () => {
    const queues = await filledQueues();
    expect(queues).toMatchObject([{ name: expect.stringMatching(`${suffix}$`), messages: 1, durable: true }]);
    return queues;
  });
  const message = await channel.get(name, { noAck: true });
  if (!message) throw new Error(`${name} is empty`);
  return message;
}

/** The host still serves, has run nothing but `earlier`, and leaves nothing circling on the broker. */
async function expectHealthy(earlier: string[] = []) {
  await peer.waitForReceived(SINK, earlier.length);
  await peer.send('queue', RELAY, '"event"');
  await peer.waitForReceived(SINK, earlier.length + 1);
  expect(await peer.call(RELAY, '"command"')).toMatchObject({ success: true });
  const received = await peer.waitForReceived(SINK, earlier.length + 2);
  expect(received.map(({ message }) => message.value)).toEqual([...earlier, '"event"', '"command"']);
  await eventually(async () => expect(await filledQueues()).toEqual([]));
  expect(await host.isReady()).toBe(true);
}

describe.each([
  ['an event', QUEUE, 'PipelineDataReceived', QUEUE],
  ['a command', commandExchange(RELAY), 'PipelineDataCommandRequest', ''],
])('%s is set aside whole and once, with a log line that says why', (_, exchange, type, queue) => {
  test.each([
    { name: 'not JSON', body: 'temperature=21', cause: /not (valid )?JSON/i },
    { name: 'cut short', body: envelope(type).slice(0, -20), cause: /not (valid )?JSON/i },
    { name: 'no envelope', body: '{"value":"{}"}', cause: /envelope|messageType/i },
    {
      name: 'a wrong content type',
      body: envelope(type),
      contentType: 'application/xml',
      cause: /application\/xml/,
    },
    { name: 'an unknown type', body: envelope('Unheard'), cause: /Unheard/, suffix: '_skipped' },
    { name: 'a value that is no string', body: envelope(type, { value: { a: 1 } }), cause: /value/ },
    { name: "another tenant's", body: envelope(type, { tenantId: 'otherTenant' }), cause: /otherTenant/i },
    {
      name: "another DataFlow's",
      body: envelope(type, { dataFlowRtId: rtId(99) }),
      cause: new RegExp(rtId(99)),
    },
  ])('$name', async ({ body, contentType, cause, suffix = '_error' }) => {
    await publish(exchange, body, contentType);
    const { content, properties } = await takeOnlyMessage(queue + suffix);
    expect(content.toString()).toBe(body);
    expect(properties.headers).toMatchObject(
      suffix === '_error'
        ? { 'MT-Reason': 'fault', 'MT-Fault-Message': expect.stringMatching(cause) }
        : { 'MT-Reason': 'dead-letter' },
    );
    await expectHealthy();
    expect(host.logLines(cause)).toHaveLength(1);
  });
});

test('an event whose value is not JSON is set aside', async () => {
  await peer.send('topic', RELAY, '{"a":');
  const { content } = await takeOnlyMessage(`${QUEUE}_error`);
  expect(JSON.parse(content.toString()).message.value).toBe('{"a":');
  await expectHealthy();
  expect(host.logLines(/JSON/)).toHaveLength(1);
});

test('a command whose value is not JSON is answered with the cause', async () => {
  expect(await peer.call(RELAY, '{"a":')).toMatchObject({
    success: false,
    errorMessage: expect.stringMatching(/JSON/),
  });
  await expectHealthy();
  expect(host.logLines(/JSON/)).toHaveLength(1);
});

test('a command whose requester has gone runs once', async () => {
  const request = { requestId: randomUUID(), responseAddress: 'rabbitmq://broker/gone_bus?temporary=true' };
  await publish(
    commandExchange(RELAY),
    envelope('PipelineDataCommandRequest', { value: '"orphan"' }, request),
  );
  await host.waitForLog('gone_bus');
  await expectHealthy(['"orphan"']);
  expect(host.logLines('gone_bus')).toHaveLength(1);
});

test('ids in another case, and empty ids, are accepted', async () => {
  await publish(
    QUEUE,
    envelope('PipelineDataReceived', { tenantId: 'MESHTEST', dataFlowRtId: '', value: '1' }),
  );
  await expectHealthy(['1']);
});
