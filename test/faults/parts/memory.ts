import { closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { call, onEvent, onPoll, send, set, writeDataflow } from '../../e2e/dataflow-files';
import { startProxy, startRabbitMq, tempFolder, waitFor } from '../../support';
import { Feeder } from '../feeder';
import { onPost, post, startReplica, succeededRuns } from '../hosts';
import type { Part } from '../part';
import { watchMemory } from '../resident-memory';

const PATIENCE = { timeoutMs: 300_000 };
const FEED_BATCH = 2000;
const OUTAGE_SECONDS = 90;

export const memoryPart: Part = {
  name: 'memory',
  title: 'Memory over a million events, each of which makes a call and sends another event',
  async run({ scale }) {
    const broker = await (await startRabbitMq()).newVhost();
    const file = writeDataflow({
      A: [onEvent, call('C'), send('B')],
      B: [onEvent, set('$.seen', 'yes')],
      C: [onEvent, set('$.checked', 'yes')],
    });
    const [host, feeder] = [await startReplica(file, broker), await Feeder.open(broker)];
    async function feedAll() {
      let fed = 0;
      for (; fed < 1_000_000 * scale; fed += FEED_BATCH) {
        await feeder.feed('A', JSON.stringify({ fed, text: 'x'.repeat(200) }), FEED_BATCH);
        await host.waitFor(async () => (await feeder.backlog('A')) < FEED_BATCH, PATIENCE);
      }
      await host.waitFor(async () => (await succeededRuns(host, 'B')) === fed, PATIENCE);
    }
    return watchMemory(host, feedAll());
  },
};

/** Gives the folder. */
function writeLargeFile(lines: number): string {
  const folder = tempFolder();
  const file = openSync(join(folder, 'large.jsonl'), 'w');
  for (let n = 0; n < lines; n++) writeSync(file, `{"n":${n},"text":"${'x'.repeat(1000)}"}\n`);
  closeSync(file);
  return folder;
}

export const outagePart: Part = {
  name: 'outage',
  title: `Memory while the broker is away for ${OUTAGE_SECONDS} s, and a timer, a file and HTTP clients go on sending`,
  async run({ scale }) {
    const broker = await (await startRabbitMq()).newVhost();
    const [proxy, payload] = [await startProxy(broker), { text: 'x'.repeat(50_000) }];
    const file = writeDataflow({
      P: [onPoll(payload, '00:00:00.005'), send('B')],
      F: [{ type: 'FromDirectory@1', directory: writeLargeFile(300_000), settleSeconds: 0 }, send('B')],
      H: [onPost('/in'), send('B')],
      B: [onEvent],
    });
    const host = await startReplica(file, proxy.through(broker));
    await host.waitFor(async () => (await succeededRuns(host, 'F')) > 0);
    await proxy.close();

    const endsAt = performance.now() + OUTAGE_SECONDS * 1000 * scale;
    // Clients that give up and try again, as a sensor's would.
    const client = async () => {
      while (performance.now() < endsAt)
        await Promise.all([post(host, '/in', JSON.stringify(payload), 200).catch(() => {}), sleep(200)]);
    };
    const findings = await watchMemory(host, Promise.all(Array.from({ length: 50 }, client)));

    const before = await succeededRuns(host, 'F');
    await proxy.open();
    await waitFor(async () => (await host.isReady()) && (await succeededRuns(host, 'F')) > before, PATIENCE);
    return findings;
  },
};
