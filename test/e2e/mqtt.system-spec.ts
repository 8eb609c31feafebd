import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { oneTo } from '../files/file-trigger';
import { newVhost, PROJECT_ROOT, startHost, startMosquitto, tempFolder, waitFor } from '../support';
import { readLines } from './turbines';

it("runs the manual's MQTT DataFlow on two replicas, and loses nothing when the one at work is killed", async () => {
  const yaml = /```yaml\n([^]*?)```/.exec(readFileSync(join(PROJECT_ROOT, 'docs/mqtt.md'), 'utf8'))![1];
  const [mosquitto, broker] = await Promise.all([startMosquitto(), newVhost()]);
  const homes = [tempFolder({ 'dataflow.yaml': yaml }), tempFolder({ 'dataflow.yaml': yaml })];
  const start = (home) => startHost(['run', home, '--broker', broker], { MQTT_URL: mosquitto.url });
  const storedBy = (replica) => readLines(homes[replica], 'readings').map(({ payload }) => payload.n);
  const publish = (numbers) =>
    mosquitto.publish(numbers.map((n) => ['plant/oven/reading', JSON.stringify({ n, celsius: n % 100 })]));
  const alarms = new Set();
  const listener = await mosquitto.connect();
  listener.on('message', (_, payload) => alarms.add(JSON.parse(`${payload}`).n));
  await listener.subscribeAsync('plant/alarms', { qos: 1 });

  const first = await start(homes[0]);
  await start(homes[1]);
  const numbers = oneTo(6000);
  await publish(numbers.slice(0, 2000));
  await waitFor(() => storedBy(0).length >= 2000);
  expect([storedBy(0), storedBy(1)]).toEqual([numbers.slice(0, 2000), []]);

  await publish(numbers.slice(2000, 4000));
  await first.kill('SIGKILL');
  await publish(numbers.slice(4000));
  await waitFor(() => storedBy(1).at(-1) === 6000 && alarms.size === 600);
  expect([...new Set([...storedBy(0), ...storedBy(1)])]).toEqual(numbers);
  expect(storedBy(1)).toEqual(numbers.slice(storedBy(1)[0] - 1));
});
