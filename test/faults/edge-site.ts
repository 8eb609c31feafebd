import { createReadStream, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import {
  type Host,
  PROJECT_ROOT,
  startHost,
  startMosquitto,
  startProxy,
  tempFolder,
  waitFor,
} from '../support';

export const EDGE_EXAMPLE = join(PROJECT_ROOT, 'examples/edge');
const TOPICS = 20;
const PATIENCE = { timeoutMs: 600_000 };

/** The edge example on a real MQTT broker. The link from the site to RabbitMQ starts out down. */
export async function edgeSite(broker: string) {
  const [mosquitto, link] = [await startMosquitto(), await startProxy(broker)];
  await link.close();
  const output = tempFolder();
  const file = join(output, 'readings.jsonl');
  const env = { MQTT_URL: mosquitto.url, DATAFLOW_STATE_DIR: tempFolder() };
  const edgeArgs = ['run', EDGE_EXAMPLE, '--only', 'Collect', '--outbox', '--broker', link.through(broker)];
  let published = 0;

  function* readings(count: number) {
    for (const end = published + count; published < end; published++)
      yield [`meters/${published % TOPICS}`, `{"n":${published},"kWh":12.5}`] as const;
  }

  /** Reads what the central host has stored so far. A reading may repeat, but none may skip the one before it. */
  async function audit() {
    const next = Array.from({ length: TOPICS }, (_, topic) => topic);
    const books = { arrived: 0, repeated: 0, outOfOrder: 0 };
    if (!existsSync(file)) return books;
    for await (const line of createInterface({ input: createReadStream(file) })) {
      const n = Number(/"n":(\d+),/.exec(line)?.[1] ?? NaN);
      if (Number.isNaN(n)) continue;
      if (n < next[n % TOPICS]) books.repeated++;
      else if (n > next[n % TOPICS]) books.outOfOrder++;
      else [next[n % TOPICS], books.arrived] = [n + TOPICS, books.arrived + 1];
    }
    return books;
  }

  return {
    link,
    env,
    edgeArgs,
    startEdge: (...flags: string[]) => startHost([...edgeArgs, ...flags], env),
    publish: (count: number) => mosquitto.publish(readings(count)),

    /** Brings the link back, and gives the books once all has arrived or something has overtaken. */
    async deliver() {
      const central = await startHost(['run', EDGE_EXAMPLE, '--only', 'Store', '--broker', broker], {
        OUTPUT_DIR: output,
      });
      await link.open();
      let size = -1;
      const books = await waitFor(
        async () => {
          const before = size;
          size = existsSync(file) ? statSync(file).size : -1;
          const books = size === before && (await audit());
          return books && (books.arrived === published || books.outOfOrder > 0) && books;
        },
        { ...PATIENCE, intervalMs: 300 },
      );
      await central.stop();
      return books;
    },
  };
}

export async function outboxOf(host: Host) {
  return (await (await host.fetch('/health')).json()).details.outbox;
}
