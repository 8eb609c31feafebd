import { onEvent, send, writeDataflow } from '../e2e/dataflow-files';
import { onPost, post, startReplica, succeededRuns } from '../faults/hosts';
import { freePort, type Host, LOOPBACK, startRabbitMq, tempFolder } from '../support';
import { interleave } from './statistics';
import type { Suite } from './suite';

const PER_REQUEST = 500;
const BODY = JSON.stringify(Array.from({ length: PER_REQUEST }, (_, n) => ({ n, text: 'x'.repeat(1000) })));
const PATIENCE = { timeoutMs: 120_000, intervalMs: 50 };

/** Has `sender` send so many events, and gives their rate until they are confirmed. */
async function sendEvents(sender: Host, events: number): Promise<number> {
  const startedAt = performance.now();
  const client = async () => {
    for (let sent = 0; sent < events / 2; sent += PER_REQUEST) {
      const answer = await post(sender, '/in', BODY, 60_000);
      if (!answer.ok) throw new Error(await answer.text());
      await answer.arrayBuffer();
    }
  };
  await Promise.all([client(), client()]);
  return (events * 1000) / (performance.now() - startedAt);
}

/** The rate at which `receiver` handles the next events, from the first fifth on, which leaves the warm-up out. */
async function rateOfArrival(receiver: Host, events: number, cause: () => Promise<unknown>): Promise<number> {
  const before = await succeededRuns(receiver, 'B');
  const reach = (count: number) =>
    receiver.waitFor(async () => {
      const arrived = (await succeededRuns(receiver, 'B')) - before;
      return arrived >= count && { arrived, at: performance.now() };
    }, PATIENCE);
  const watch = async () => [await reach(events / 5), await reach(events)];
  const [[first, last]] = await Promise.all([watch(), cause()]);
  if (last.arrived !== events) throw new Error(`${last.arrived} events arrived instead of ${events}`);
  return ((last.arrived - first.arrived) * 1000) / (last.at - first.at);
}

export const outboxSuite: Suite = {
  name: 'outbox',
  title: 'Outbox: events of 1 KB per second',
  cases: ['outbox'],
  async run({ quick }) {
    const events = quick ? 30_000 : 60_000;
    const broker = await (await startRabbitMq()).newVhost();
    const each = { type: 'ForEach@1', iterationPath: '$.body', mergePath: '$.none', targetPath: '$' };
    const file = writeDataflow({
      A: [onPost('/in'), { ...each, transformations: [send('B', { path: '$.key' })] }],
      B: [onEvent],
    });
    const receiver = await startReplica(file, broker, 'B');

    async function direct() {
      const sender = await startReplica(file, broker, 'A');
      const arrived = await rateOfArrival(receiver, events, () => sendEvents(sender, events));
      await sender.stop();
      return { stored: NaN, arrived };
    }
    async function throughOutbox() {
      const env = { DATAFLOW_OUTBOX: 'true', DATAFLOW_STATE_DIR: tempFolder() };
      let sender = await startReplica(file, `amqp://${LOOPBACK}:${await freePort()}`, 'A', env);
      const stored = await sendEvents(sender, events);
      await sender.stop();
      const arrived = await rateOfArrival(receiver, events, async () => {
        sender = await startReplica(file, broker, 'A', env);
      });
      await sender.stop();
      return { stored, arrived };
    }

    const [plain, outbox] = await interleave(quick ? 1 : 5, [direct, throughOutbox]);
    return [
      { Case: 'Sent directly, until handled', 'Per second': plain.arrived, 'Against direct': 1 },
      {
        Case: 'Stored while the broker is away',
        'Per second': outbox.stored,
        'Against direct': outbox.stored / plain.arrived,
      },
      {
        Case: 'Drained, until handled',
        'Per second': outbox.arrived,
        'Against direct': outbox.arrived / plain.arrived,
      },
    ];
  },
};
