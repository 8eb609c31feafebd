import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { fromPlain, stringifyJson } from '@dataflow-host/pipeline';
import { checkPipeline, loadPipeline, newRun } from '../../../../test/engine/run-pipeline';
import { HandBackError } from '@dataflow-host/common';
import { oneTo, startSource } from '../../../../test/files/file-trigger';
import {
  type Certificates,
  createCertificates,
  freePort,
  LOOPBACK,
  type Mosquitto,
  onCleanUp,
  startMosquitto,
  startProxy,
  waitFor,
} from '../../../../test/support';

let broker: Mosquitto;
let certificates: Certificates;
let tlsPort: number;
let topic: string;

beforeAll(async () => {
  [certificates, tlsPort] = await Promise.all([createCertificates(), freePort()]);
  const { caFile, certFile, keyFile } = certificates;
  const tls = [`cafile ${caFile}`, `certfile ${certFile}`, `keyfile ${keyFile}`, 'require_certificate true'];
  broker = await startMosquitto({
    settings: ['max_packet_size 100000', `listener ${tlsPort} ${LOOPBACK}`, ...tls],
  });
});
beforeEach(() => void (topic = randomUUID()));

const configured = (site = {}) => ({
  configurations: JSON.stringify({ site: { url: broker.url, ...site } }),
});
const numbered = (numbers) => numbers.map((n) => [`${topic}/n`, `${n}`]);
const payloads = ({ records }) => records.map(({ payload }) => payload);

async function subscribe({ site = {}, options = {}, ...setup }: any = {}) {
  const node = {
    type: 'FromMqtt@1',
    configuration: 'site',
    topic: `${topic}/#`,
    clientId: topic,
    ...options,
  };
  const trigger = await startSource(node, { ...configured(site), ...setup });
  await waitFor(() => trigger.source.state === 'running');
  return trigger;
}

/** What a new connection to the session gets, up to a last message that is published now. */
async function leftOver(setup) {
  const trigger = await subscribe(setup);
  await broker.publish([[`${topic}/last`, 'last']]);
  await waitFor(() => payloads(trigger).includes('last'));
  await trigger.close();
  return payloads(trigger).slice(0, -1);
}

describe.each(['5', '3.1.1'])('FromMqtt@1 on MQTT %s', (version) => {
  const site = { version };

  it('gets what was published while it was stopped, in order, in batches and once', async () => {
    const setup = { site, state: {} };
    await (await subscribe(setup)).close();
    await broker.publish(numbered(oneTo(3000)));
    const trigger = await subscribe({ ...setup, isOnce: true });
    await trigger.drained;
    await trigger.close();
    expect(payloads(trigger)).toEqual(oneTo(3000));
    expect(trigger.requests.length).toBeLessThan(3000);
    expect(await leftOver(setup)).toEqual([]);
  });

  it('acknowledges nothing after a run that is not confirmed', async () => {
    const setup = { site, state: {} };
    let handBack;
    const onBatch = ({ records }) =>
      records[0].payload === 2 && new Promise((_, reject) => (handBack = reject));
    const trigger = await subscribe({ ...setup, options: { batchSize: 1 }, onBatch });
    await broker.publish(numbered([1, 2, 3]));
    await waitFor(() => payloads(trigger).includes(3));
    const closed = trigger.close();
    handBack(new HandBackError('Stopping'));
    await closed;
    expect(await leftOver(setup)).toEqual([2, 3]);
  });

  it('runs a message once that two filters match', async () => {
    const trigger = await subscribe({ site, options: { topic: [`${topic}/+`, `${topic}/#`] } });
    await broker.publish(numbered([1, 2]));
    await waitFor(() => payloads(trigger).includes(2));
    expect(payloads(trigger)).toEqual([1, 2]);
  });

  it('runs a retained message once, and follows a change of topics', async () => {
    const setup = { site, state: {} };
    await broker.publish(
      [
        [`${topic}/a`, 'a'],
        [`${topic}/b`, 'b'],
      ],
      { retain: true },
    );
    const on = (...names) => ({
      ...setup,
      options: { topic: [...names, 'last'].map((name) => `${topic}/${name}`) },
    });
    expect(await leftOver(on('a'))).toEqual(['a']);
    expect(await leftOver(on('a'))).toEqual([]);
    expect(await leftOver(on('b'))).toEqual(['b']);
    await broker.publish([[`${topic}/a`, 'unwanted']]);
    expect(await leftOver(on('b'))).toEqual([]);
  });
});

describe('FromMqtt@1', () => {
  it('parses JSON, keeps text, and makes Base64 of all else', async () => {
    const trigger = await subscribe({ options: { qos: 0 } });
    const sent = [
      '{"n": 9007199254740993}',
      '\ufeff1.50',
      'null',
      '007',
      '{cut',
      'é',
      '',
      Buffer.of(0xff, 1),
      Buffer.of(0, 1),
    ];
    await broker.publish(sent.map((payload) => [`${topic}/x`, payload]));
    await waitFor(() => trigger.records.length === sent.length);
    expect(payloads(trigger).slice(1)).toEqual([1.5, null, '007', '{cut', 'é', '', '/wE=', 'AAE=']);
    expect(stringifyJson(trigger.requests[0].input as any)).toContain('"payload":{"n":9007199254740993}');
    expect(trigger.records.at(-1)).toEqual({
      topic: `${topic}/x`,
      payload: 'AAE=',
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      encoding: 'base64',
    });
  });

  it('shows a broker that is away as an outage, and then goes on', async () => {
    const proxy = await startProxy(broker.port);
    await proxy.close();
    const trigger = await subscribe({ site: { url: `mqtt://${LOOPBACK}:${proxy.port}` } });
    expect(trigger.node.outage).toContain('ECONNREFUSED');
    await proxy.open();
    await waitFor(() => !trigger.node.outage);
    await broker.stop();
    await waitFor(() => trigger.node.outage);
    await broker.start();
    await broker.publish(numbered([1, 2]));
    await waitFor(() => trigger.records.length === 2 && !trigger.node.outage);
  });

  it('speaks 3.1.1 to a broker that refuses 5', async () => {
    const port = await freePort();
    const old = createServer((socket) =>
      socket
        .on('error', () => {})
        .once('data', (packet) => {
          const version = packet[packet.indexOf('MQTT') + 4];
          if (version === 5) return void socket.end(Buffer.of(0x20, 2, 0, 1));
          const upstream = connect(broker.port, LOOPBACK).on('error', () => {});
          upstream.write(packet);
          socket.pipe(upstream).pipe(socket);
        }),
    ).listen(port, LOOPBACK);
    onCleanUp(async () => void old.close());
    expect(await leftOver({ site: { url: `mqtt://${LOOPBACK}:${port}` } })).toEqual([]);
  });

  it('holds the broker back while the pipeline is, and then runs all in order', async () => {
    let resume;
    const held = new Promise((resolve) => (resume = resolve));
    const trigger = await subscribe({ options: { qos: 0, batchSize: 2 }, onBatch: () => held });
    await broker.publish(numbered(oneTo(500)));
    await waitFor(() => trigger.requests.length === 4);
    resume();
    await waitFor(() => trigger.records.length === 500);
    expect(payloads(trigger)).toEqual(oneTo(500));
  });

  it('gets a batch again that was handed back', async () => {
    const onBatch = (_, number) => number === 1 && Promise.reject(new HandBackError('No room'));
    const trigger = await subscribe({ onBatch });
    await broker.publish(numbered([1]));
    await waitFor(() => trigger.records.length === 1);
  });

  it('logs in with a client certificate, and trusts only its authority', async () => {
    const url = `mqtts://${LOOPBACK}:${tlsPort}`;
    const { caFile, ...own } = certificates;
    for (const site of [
      { url, caFile },
      { url, ...own },
    ]) {
      const refused = await subscribe({ site });
      expect(refused.node.outage).toMatch(/certificate|closed/);
      await refused.close();
    }
    await broker.publish([[`${topic}/kept`, readFileSync(caFile)]], { retain: true });
    expect(await leftOver({ site: { url, ...certificates } })).toEqual([readFileSync(caFile, 'utf8')]);
  });
});

async function publisher(options, { site = {}, inRecords = false } = {}) {
  const node = { type: 'ToMqtt@1', configuration: 'site', ...options };
  const transformations = [inRecords ? { type: 'ProcessRecords@1', transformations: [node] } : node];
  const pipeline = await loadPipeline(JSON.stringify({ transformations }), configured(site));
  onCleanUp(() => pipeline.close());
  return {
    send: (input, run = newRun()) =>
      pipeline.execute(fromPlain(input), run).then(() => run.records.rejected.map(({ code }) => code)),
    outage: (reason = '') => waitFor(() => pipeline.nodes[0].outage?.includes(reason)),
  };
}

async function listen() {
  const client = await broker.connect({ protocolVersion: 5, properties: { receiveMaximum: 1000 } });
  const heard: string[] = [];
  client.on('message', (name, payload) => heard.push(`${name.slice(topic.length)} ${payload}`));
  await client.subscribeAsync(`${topic}/#`, { qos: 1 });
  return (count) => waitFor(() => heard.length >= count && heard);
}

describe('ToMqtt@1', () => {
  it.each([
    [0, '5'],
    [1, '5'],
    [2, '5'],
    [1, '3.1.1'],
    [2, '3.1.1'],
  ])('publishes each record in order with QoS %i on MQTT %s', async (qos, version) => {
    const heard = await listen();
    const { send } = await publisher({ topic, qos }, { site: { version } });
    await Promise.all([0, 100].map((base) => send({ records: oneTo(100).map((n) => ({ n: base + n })) })));
    expect(await heard(200)).toEqual(oneTo(200).map((n) => ` {"n":${n}}`));
  });

  it('takes topic and payload from each record, and fails the bad ones alone', async () => {
    const heard = await listen();
    const { send } = await publisher({ topicPath: '$.to', payloadPath: '$.what' });
    const [to, what] = [`${topic}/a`, 'text'];
    const bad = [
      { to: `${topic}/#`, what },
      { to: 'a\nb', what },
      { what },
      { to },
      { to, what: 'x'.repeat(100_000) },
    ];
    expect(await send({ records: [...bad, { to, what }, { to, what: [1] }] })).toEqual([
      ...['INVALID_TOPIC', 'INVALID_TOPIC', 'INVALID_TOPIC', 'VALUE_NOT_SET', 'RECORD_TOO_LARGE'],
    ]);
    expect(await heard(2)).toEqual(['/a text', '/a [1]']);
  });

  it('publishes a document, a value or the record in hand as one message', async () => {
    await (await publisher({ topic, retain: true })).send({ on: true });
    const heard = await listen();
    const options = { topicPath: '$.to', path: '$.what' };
    await (await publisher(options)).send({ to: `${topic}/a`, what: 1.5 });
    await (await publisher(options)).send({ to: `${topic}/dry`, what: 0 }, newRun({ isDryRun: true }));
    await (
      await publisher(options, { inRecords: true })
    ).send({ records: [{ to: `${topic}/b`, what: [1, 2] }] });
    expect(await heard(3)).toEqual([' {"on":true}', '/a 1.5', '/b [1,2]']);
  });

  it('sends again what a lost connection left unanswered', async () => {
    const heard = await listen();
    const proxy = await startProxy(broker.port);
    const { send, outage } = await publisher(
      { topic },
      { site: { url: `mqtt://${LOOPBACK}:${proxy.port}` } },
    );
    await send({ records: [1] });
    proxy.freeze();
    const sent = send({ records: [2, 3] });
    await proxy.close();
    await outage();
    proxy.thaw();
    await proxy.open();
    expect(await sent).toEqual([]);
    expect(await heard(3)).toEqual([' 1', ' 2', ' 3']);
  });

  it('tells a refused login or fixed topic, which are outages, from a refused record', async () => {
    const password = 'p@ss/wörd';
    const { url } = await startMosquitto({ users: { meter: password }, acl: 'user meter\ntopic allowed\n' });
    const site = { url, username: 'meter', password };
    const byRecord = await publisher({ topicPath: '$.to' }, { site });
    expect(await byRecord.send({ records: [{ to: 'allowed' }, { to: 'other' }] })).toEqual([
      'MESSAGE_REFUSED',
    ]);
    for (const [changes, reason] of [
      [{}, "refuses the message to 'other'"],
      [{ password: 'guess' }, 'Not authorized'],
    ] as const) {
      const { send, outage } = await publisher({ topic: 'other' }, { site: { ...site, ...changes } });
      const run = newRun();
      const sent = send({}, run);
      await outage(reason);
      run.interrupt('Enough');
      await expect(sent).rejects.toThrow(HandBackError);
    }
  });
});

it.each([
  ['triggers: [{ type: FromMqtt@1, configuration: site, topic: "a/#/b" }]', {}, 'no topic filter'],
  ['triggers: [{ type: FromMqtt@1, configuration: site, topic: [a/#, +/b] }]', {}, "both match 'a/b'"],
  ['triggers: [{ type: FromMqtt@1, configuration: site, topic: a }]', { caFile: 'ca.pem' }, 'mqtts://'],
  ['transformations: [{ type: ToMqtt@1, configuration: site }]', {}, "either 'topic' or 'topicPath'"],
  ['transformations: [{ type: ToMqtt@1, configuration: site, topic: a/+ }]', {}, 'Expected a topic'],
])('refuses %s at load', async (yaml, site, message) => {
  const { problems } = await checkPipeline(yaml, configured(site));
  expect(() => problems.throwIfErrors()).toThrow(message);
});
