import assert from 'node:assert/strict';
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readLines } from '../e2e/turbines';
import { type Child, LOOPBACK, type Mosquitto, spawnHost, startMosquitto, tempFolder } from '../support';
import { NODE_RED_VERSION, nodeRedWith } from './node-red';
import { interleave } from './statistics';
import type { Row, Suite } from './suite';
import { peakResidentMb } from './usage';

const CLIENT_ID = 'contender';
const FILTER = 'plant/+/reading';
const POLL_MS = 5;
const LONGEST_SILENCE_MS = 60_000;

type Version = '5' | '3.1.1';
type Start = (broker: Mosquitto, version: Version, out: string) => Promise<Child>;

/** The temperature comes as text, and one in a hundred is out of range. */
const readingOf = (n: number) => ({
  n,
  sensor: `S-${n % 50}`,
  celsius: n % 100 === 7 ? '-999' : `${n % 80}.5`,
});

const startHost: Start = (broker, version, out) => {
  const definition = {
    triggers: [{ type: 'FromMqtt@1', configuration: 'site', topic: FILTER, clientId: CLIENT_ID }],
    transformations: [
      {
        type: 'ProcessRecords@1',
        transformations: [
          {
            type: 'ConvertDataType@1',
            valueType: 'Double',
            path: '$.payload.celsius',
            targetPath: '$.payload.celsius',
          },
        ],
      },
      { type: 'Validate@1', onRecordError: 'Discard', rules: { '$.payload.celsius': { minimum: -50 } } },
      { type: 'ToFile@1', file: join(out, 'readings.jsonl') },
    ],
  };
  const dataflow = {
    tenantId: 'bench',
    rtId: '67e132d6477e78e980bbb700',
    configurations: { site: { url: broker.url, version } },
    pipelines: [{ name: 'Readings', rtId: '67e132d6477e78e980bbb711', definition }],
  };
  return spawnHost(['run', tempFolder({ 'dataflow.yaml': JSON.stringify(dataflow) })]);
};

/** One function node does it all, which is Node-RED's quickest way. */
const startNodeRed: Start = async (broker, version, out) => {
  const func = `
    msg.payload.celsius = Number(msg.payload.celsius);
    if (!(msg.payload.celsius >= -50)) return null;
    msg.payload = JSON.stringify({ topic: msg.topic, payload: msg.payload, time: new Date().toISOString() });
    return msg;`;
  const start = await nodeRedWith([
    { id: 'tab', type: 'tab' },
    {
      id: 'site',
      type: 'mqtt-broker',
      broker: LOOPBACK,
      port: broker.port,
      clientid: CLIENT_ID,
      protocolVersion: version === '5' ? 5 : 4,
      cleansession: false,
      sessionExpiry: 3600,
      keepalive: 60,
    },
    {
      id: 'in',
      z: 'tab',
      type: 'mqtt in',
      broker: 'site',
      topic: FILTER,
      qos: 1,
      datatype: 'json',
      wires: [['check']],
    },
    { id: 'check', z: 'tab', type: 'function', func, outputs: 1, wires: [['out']] },
    {
      id: 'out',
      z: 'tab',
      type: 'file',
      filename: join(out, 'readings.jsonl'),
      filenameType: 'str',
      appendNewline: true,
      overwriteFile: 'false',
      wires: [[]],
    },
  ]);
  return start();
};

/** Lines a second, from the first that appear to the last, so that starting the program does not count. */
async function rateOfLines(file: string, count: number, writer: Child): Promise<number> {
  const descriptor = openSync(file, 'r');
  const buffer = Buffer.allocUnsafe(1 << 20);
  let first: { at: number; lines: number } | undefined;
  let lines = 0;
  for (let grewAt = performance.now(); lines < count;) {
    const chunk = buffer.subarray(0, readSync(descriptor, buffer));
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
    if (chunk.length > 0) grewAt = performance.now();
    if (lines > 0) first ??= { at: grewAt, lines };
    if (performance.now() - grewAt > LONGEST_SILENCE_MS)
      throw writer.failure(`wrote ${lines} of ${count} lines`);
    if (chunk.length < buffer.length && lines < count) await sleep(POLL_MS);
  }
  closeSync(descriptor);
  return (lines - first!.lines) / ((performance.now() - first!.at) / 1000);
}

/** The messages wait in the contender's session, so that no publisher competes for the processor. */
async function trial(start: Start, version: Version, inFlight: number, count: number) {
  const broker = await startMosquitto({ settings: [`max_inflight_messages ${inFlight}`] });
  const session = await broker.connect({ clientId: CLIENT_ID, clean: false });
  await session.subscribeAsync(FILTER, { qos: 1 });
  await session.endAsync();
  const readings = Array.from({ length: count }, (_, n) => readingOf(n));
  await broker.publish(
    readings.map((reading) => [`plant/${reading.sensor}/reading`, JSON.stringify(reading)]),
  );
  const expected = readings
    .map((reading) => ({ ...reading, celsius: Number(reading.celsius) }))
    .filter(({ celsius }) => celsius >= -50);

  const out = tempFolder({ 'readings.jsonl': '' });
  const contender = await start(broker, version, out);
  const lineRate = await rateOfLines(join(out, 'readings.jsonl'), expected.length, contender);
  const megabytes = peakResidentMb(contender.pid);
  await contender.kill('SIGTERM');
  await broker.stop();
  assert.deepEqual(
    readLines(out, 'readings').map(({ payload }) => payload),
    expected,
  );
  return { rate: (lineRate * count) / expected.length, megabytes };
}

/** The second has Mosquitto's default limit, which a client of 3.1.1 cannot raise. Mosquitto 2.0.11 exceeds it. */
const cases: Record<string, { version: Version; inFlight: number }> = {
  'mqtt-5': { version: '5', inFlight: 5000 },
  'mqtt-3': { version: '3.1.1', inFlight: 20 },
};

export const mqttSuite: Suite = {
  name: 'mqtt',
  title: `MQTT at QoS 1 to JSON Lines, with a conversion and a check, beside Node-RED ${NODE_RED_VERSION}`,
  cases: Object.keys(cases),
  async run({ quick, wants }) {
    const count = quick ? 50_000 : 100_000;
    const rows: Row[] = [];
    for (const [name, { version, inFlight }] of Object.entries(cases)) {
      if (!wants(name)) continue;
      const contenders = [startHost, startNodeRed].map(
        (start) => () => trial(start, version, inFlight, count),
      );
      const [host, nodeRed] = await interleave(quick ? 1 : 3, contenders);
      rows.push({
        Case: `MQTT ${version}, max_inflight_messages ${inFlight}`,
        Messages: count,
        'Messages/s': host!.rate,
        'Node-RED': nodeRed!.rate,
        Ratio: host!.rate / nodeRed!.rate,
        'Peak MB': host!.megabytes,
        'Node-RED MB': nodeRed!.megabytes,
      });
    }
    return rows;
  },
};
