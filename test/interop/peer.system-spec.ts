// The fixtures were captured from MassTransit making an OctoMesh adapter's calls with OctoMesh's own contract types.
import { readFileSync } from 'node:fs';
import { newVhost, sharedBroker, waitFor } from '../support';
import { rtId } from './names';
import { type Peer, startPeer } from './peer';
import { openChannel, tap } from './wire';

const fixture = (name) => JSON.parse(readFileSync(`${__dirname}/fixtures/${name}.json`, 'utf8'));

/** Blanks what differs from run to run. Layout, key order and every other value stay. */
const generalize = (text: string) =>
  text
    .replace(/rabbitmq:\/\/[^/]+\/(test-\w+\/)?/g, 'rabbitmq://BROKER/')
    .replace(/[\w-]+_bus_\w{26}/g, 'BUS')
    .replace(/00-[0-9a-f]{32}-[0-9a-f]{16}-01/g, 'TRACE')
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}/g, 'GUID')
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME')
    .replace(/"(machineName|processName|\w+Version|stackTrace)": ".*"|"processId": \d+/g, '"$1": ANY');

function comparable({ exchange, routingKey, properties: { expiration, ...properties }, body }) {
  const headers = { ...properties.headers, 'x-dotnet-pub-seq-no': 0 };
  const isReply = exchange.includes('_bus_');
  return {
    ...JSON.parse(
      generalize(JSON.stringify({ exchange, routingKey, properties: { ...properties, headers } })),
    ),
    // A reply lives for as long as its request had left.
    expiration: isReply ? Number(expiration) > 0 : expiration,
    body: generalize(body),
  };
}

const TARGET = rtId(12);
const VALUE = JSON.parse(fixture('event-topic').body).message.value;
const { caller } = JSON.parse(fixture('execute-request').body).message;
let url: string, peer: Peer, tracing: Peer, replyExchange: string;

beforeAll(async () => {
  url = await newVhost();
  [peer, tracing] = await Promise.all([
    startPeer({ url, retryMs: [1, 1, 1] }),
    startPeer({ url, trace: true }),
  ]);
  await peer.listen(TARGET, ['topic', 'queue', 'command', 'execute', 'tick']);
  await peer.call(TARGET, '{}');
  const exchanges = await sharedBroker().management.list('exchanges', url);
  replyExchange = exchanges.find(({ name }) => name.includes('_bus_')).name;
});

test.each(['exchanges', 'queues', 'bindings'] as const)('the peer declares the captured %s', async (kind) => {
  const captured = fixture('topology')[kind];
  const summarize = (entries) =>
    new Set(
      entries
        .map((entry) => Object.keys(captured[0]).map((key) => entry[key]))
        .map((values) => generalize(JSON.stringify(values)))
        // Left out: the broker's own exchanges, and a variant of the command queue that pipelines do not use.
        .filter((line) => !/^\["(amq\.\w[^"]*)?"/.test(line) && !line.includes(rtId(13))),
    );
  const declared = await sharedBroker().management.list(kind, url);
  expect(summarize(declared)).toEqual(summarize(captured));
});

test.each([
  ['event-topic', () => peer.send('topic', TARGET, VALUE)],
  ['event-queue', () => peer.send('queue', TARGET, VALUE)],
  ['event-topic-traced', () => tracing.send('topic', TARGET, VALUE)],
  ['command-request', () => peer.call(TARGET, VALUE)],
  ['command-request-traced', () => tracing.call(TARGET, VALUE)],
  ['command-request-timeout5s', () => peer.call(TARGET, '{"fail":"boom"}', { timeoutSeconds: 5 })],
  ['command-response-success', () => peer.call(TARGET, VALUE)],
  ['command-response-failure', () => peer.call(TARGET, '{"fail":"boom"}')],
  ['command-fault', () => expect(peer.call(TARGET, '{"crash":1}')).rejects.toThrow('handler crashed')],
  ['execute-request', () => peer.execute(TARGET, { input: '{"a":1}', caller })],
  ['execute-response-success', () => peer.execute(TARGET, { input: '{"a":1}' })],
  ['execute-response-failure', () => peer.execute(TARGET, { input: '{bad' })],
  ['trigger-tick', () => peer.tick(TARGET)],
])('the peer writes the captured frame %s', async (name, act) => {
  const captured = fixture(name);
  const exchange = captured.exchange.includes('_bus_') ? replyExchange : captured.exchange;
  const { messages } = await tap(await openChannel(url), exchange);
  await act();
  const { fields, properties, content } = await waitFor(() => messages[0]);
  expect(comparable({ ...fields, properties, body: content.toString() })).toEqual(comparable(captured));
});

test('the peer continues a trace, and reports the trace of what it receives', async () => {
  const traceId = '4554f99fa96a1055372a4fee69e25b98';
  await tracing.listen(rtId(20), ['queue']);
  await tracing.send('queue', rtId(20), '{}', { traceParent: `00-${traceId}-53cc65c9c7d2dcb4-01` });
  expect(await tracing.waitForReceived(rtId(20))).toMatchObject([{ traceId }]);
});

test('a numbered load goes on until it is stopped, and sends each number once', async () => {
  await peer.listen(rtId(21), ['command']);
  const load = peer.load({ to: rtId(21), kind: 'command', value: '{}', inFlight: 4, numbered: true });
  await peer.waitForReceived(rtId(21), 20);
  await peer.stopLoad();
  const { sent, failures } = await load;
  const numbers = peer.receivedBy(rtId(21)).map(({ message }) => JSON.parse(message.value).n);
  expect(failures).toEqual([]);
  expect(numbers.sort((a, b) => a - b)).toEqual(Array.from({ length: sent }, (_, index) => index + 1));
});
