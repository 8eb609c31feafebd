import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { onEvent, type PipelineSketch, set, writeDataflow } from '../e2e/dataflow-files';
import { Feeder } from '../faults/feeder';
import { startReplica, succeededRuns } from '../faults/hosts';
import { startLedger } from '../faults/ledger';
import { type RabbitMq, startRabbitMq, waitFor } from '../support';
import { payload } from './broker/cases';
import type { Row, Suite } from './suite';

const KEYS = 600;
const WAIT_MS = 100;
const PATIENCE = { timeoutMs: 300_000 };
const BY_KEY = { orderBy: '$.key' };

const events = (count: number, body = '{}') =>
  Array.from({ length: count }, (_, n) => `{"key":"customer-${n % KEYS}","n":${n},"body":${body}}`);

/** One replica works off a backlog of persistent 1 KB events. The first fifth is the warm-up. */
async function backlogRate(node: RabbitMq, settings: PipelineSketch, count: number): Promise<number> {
  const broker = await node.newVhost();
  const file = writeDataflow({ A: { ...settings, nodes: [onEvent, set('$.handled', 'true')] } });
  // The first start only declares the queues.
  await (await startReplica(file, broker)).stop();
  await (await Feeder.open(broker)).feedEach('A', events(count, payload(1024)));
  const host = await startReplica(file, broker);
  const reach = (runs: number) =>
    waitFor(
      async () => {
        const now = await succeededRuns(host, 'A');
        return now >= runs && { runs: now, at: performance.now() };
      },
      { ...PATIENCE, intervalMs: 100 },
    );
  const [start, end] = [await reach(count / 5), await reach(count)];
  await host.stop();
  assert.equal(end.runs, count);
  return ((end.runs - start.runs) * 1000) / (end.at - start.at);
}

/** Measured while every replica has a backlog, from a tenth of the events to six tenths. */
async function waitingRate(node: RabbitMq, replicas: number, perReplica: number): Promise<number> {
  const [broker, ledger] = [await node.newVhost(), await startLedger()];
  const nodes = [onEvent, ledger.node('runs', 'any', WAIT_MS)];
  const file = writeDataflow({ A: { ...BY_KEY, partitions: 12, concurrency: 16, nodes } });
  const hosts = await Promise.all(Array.from({ length: replicas }, () => startReplica(file, broker)));
  // The replicas share out the partitions.
  await sleep(3000);
  const count = perReplica * replicas;
  await (await Feeder.open(broker)).feedEach('A', events(count));
  const runs = ledger.entries('runs');
  await waitFor(() => runs.length >= count, PATIENCE);
  await Promise.all(hosts.map((host) => host.stop()));

  const last = new Map<string, number>();
  for (const { key, n } of runs.map(({ value }) => value)) {
    assert(n > (last.get(key) ?? -1), `Event ${n} ran out of order`);
    last.set(key, n);
  }
  const measured = runs.slice(count * 0.1, count * 0.6);
  return (measured.length * 1000) / (measured.at(-1)!.at - measured[0]!.at);
}

export const orderingSuite: Suite = {
  name: 'ordering',
  title: `Events in order, for ${KEYS} keys`,
  cases: ['order-rate', 'order-replicas'],
  async run({ quick, wants }) {
    const node = await startRabbitMq();
    const rows: Row[] = [];
    const add = (title: string, rate: number, base: number, goal: number | null) =>
      rows.push({ Case: title, 'Events/s': rate, Ratio: rate / base, Goal: goal });
    if (wants('order-rate')) {
      const count = quick ? 40_000 : 150_000;
      const unordered = await backlogRate(node, {}, count);
      add('1 KB, no orderBy', unordered, unordered, null);
      add('1 KB, orderBy', await backlogRate(node, BY_KEY, count), unordered, 0.5);
      add(
        '1 KB, orderBy, 12 partitions',
        await backlogRate(node, { ...BY_KEY, partitions: 12 }, count),
        unordered,
        null,
      );
    }
    if (wants('order-replicas')) {
      const perReplica = quick ? 800 : 3000;
      const one = await waitingRate(node, 1, perReplica);
      add(`Waits ${WAIT_MS} ms, 12 partitions, one replica`, one, one, null);
      add(
        `Waits ${WAIT_MS} ms, 12 partitions, three replicas`,
        await waitingRate(node, 3, perReplica),
        one,
        2.5,
      );
    }
    return rows;
  },
};
