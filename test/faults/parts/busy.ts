import { setTimeout as sleep } from 'node:timers/promises';
import { onEvent, onPoll, say, send, set, writeDataflow } from '../../e2e/dataflow-files';
import { type Host, startRabbitMq } from '../../support';
import { Feeder } from '../feeder';
import { startReplica } from '../hosts';
import type { Findings, Part } from '../part';

/** Well within a heartbeat, and within what a probe is usually given. */
const SLOWEST_PROBE_MS = 2000;

const loop = (count: number, ...transformations: object[]) => ({
  type: 'For@1',
  count,
  targetPath: '$.rounds',
  transformations,
});
const forget = set('$.rounds', 'done');

/** Just under 16 MiB once it is in its envelope. */
function largeDocument(): string {
  const items = Array.from({ length: 360_000 }, (_, n) => ({ n, price: 1.5, tags: [1, 2] }));
  return JSON.stringify({ items });
}

async function slowestProbe(host: Host, isDone: () => boolean): Promise<number> {
  let slowest = 0;
  while (!isDone()) {
    const askedAt = performance.now();
    if ((await host.status('/healthz/ready')) !== 200) throw host.failure('a probe failed');
    slowest = Math.max(slowest, performance.now() - askedAt);
    await sleep(20);
  }
  return slowest;
}

export const busyPart: Part = {
  name: 'busy',
  title: 'Probes, heartbeats and a lease during long CPU work',
  async run() {
    const broker = await (await startRabbitMq()).newVhost();
    const eachItem = { type: 'ForEach@1', iterationPath: '$.items', targetPath: '$.rounds' };
    const file = writeDataflow({
      P: [onPoll()],
      L: [onEvent, loop(1000, loop(10_000, set('$.a', 'b')), forget), forget, say('done')],
      M: [onEvent, loop(10, loop(10_000, set('$.a', 'b')), forget), forget, say('done')],
      W: [onEvent, { ...eachItem, transformations: [set('$.key.a', 'b')] }, forget, send('X')],
      X: [onEvent, set('$.items[0].n', 'first'), say('done')],
    });
    const [host, feeder] = [await startReplica(file, broker), await Feeder.open(broker)];
    const cases: [work: string, pipeline: string, value: string, count: number][] = [
      ['A loop of 10 million rounds', 'L', '{}', 1],
      ['128 loops of 100,000 rounds', 'M', '{}', 128],
      ['12 events of 16 MB, each looped over and sent on', 'W', largeDocument(), 12],
    ];

    const findings: Findings = { rows: [], violations: [] };
    for (const [Work, pipeline, value, count] of cases) {
      const wanted = host.logLines('«done»').length + count;
      const complaints = () => host.logLines(/"level":"(warn|error)"/);
      const startedAt = performance.now();
      const [slowest] = await Promise.all([
        slowestProbe(host, () => host.logLines('«done»').length >= wanted || complaints().length > 0),
        feeder.feed(pipeline, value, count),
      ]);
      findings.rows.push({
        Work,
        Seconds: (performance.now() - startedAt) / 1000,
        'Slowest probe, ms': slowest,
      });
      if (slowest > SLOWEST_PROBE_MS)
        findings.violations.push(`${Work}: a probe took over ${SLOWEST_PROBE_MS} ms`);
      // A lost connection or lease is logged as a warning.
      if (complaints().length > 0)
        return { ...findings, violations: [...findings.violations, ...complaints()] };
    }
    return findings;
  },
};
