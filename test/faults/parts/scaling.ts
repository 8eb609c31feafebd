import { onEvent, writeDataflow } from '../../e2e/dataflow-files';
import { type RabbitMq, startRabbitMq, waitFor } from '../../support';
import { Feeder } from '../feeder';
import { startReplica } from '../hosts';
import { startLedger } from '../ledger';
import type { Part } from '../part';

const CONCURRENCY = 16;
const WAIT_MS = 100;
const EVENTS_PER_REPLICA = 3000;
const LEAST_GAIN = 3.5;

async function eventsPerSecond(node: RabbitMq, replicas: number, scale: number): Promise<number> {
  const [broker, ledger] = [await node.newVhost(), await startLedger()];
  const nodes = [onEvent, ledger.node('runs', 'any', WAIT_MS)];
  const file = writeDataflow({ A: { concurrency: CONCURRENCY, nodes } });
  const hosts = await Promise.all(Array.from({ length: replicas }, () => startReplica(file, broker)));
  const count = Math.ceil(EVENTS_PER_REPLICA * replicas * scale);
  await (await Feeder.open(broker)).feed('A', '{}', count);
  const runs = ledger.entries('runs');
  await waitFor(() => runs.length >= count, { timeoutMs: 300_000 });
  await Promise.all(hosts.map((host) => host.stop()));
  // The first fifth is the warm-up.
  const measured = runs.slice(count / 5);
  return (measured.length * 1000) / (measured.at(-1)!.at - measured[0]!.at);
}

export const scalingPart: Part = {
  name: 'scaling',
  title: `Replicas of a pipeline that waits ${WAIT_MS} ms for a web server, at concurrency ${CONCURRENCY}`,
  async run({ scale }) {
    const node = await startRabbitMq();
    const [one, four] = [await eventsPerSecond(node, 1, scale), await eventsPerSecond(node, 4, scale)];
    return {
      rows: [
        { Replicas: 1, 'Events/s': one, Gain: 1 },
        { Replicas: 4, 'Events/s': four, Gain: four / one },
      ],
      violations: four / one >= LEAST_GAIN ? [] : [`Four replicas gain less than ${LEAST_GAIN} times`],
    };
  },
};
