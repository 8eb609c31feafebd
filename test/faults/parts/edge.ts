import { setTimeout as sleep } from 'node:timers/promises';
import { run, startRabbitMq } from '../../support';
import { edgeSite, outboxOf } from '../edge-site';
import type { Findings, Part } from '../part';
import { watchMemory } from '../resident-memory';

const KILLS = 3;
const PATIENCE = { timeoutMs: 300_000, intervalMs: 250 };

function booked(Case: string, books: { arrived: number; repeated: number; outOfOrder: number }): Findings {
  return {
    rows: [{ Case, Arrived: books.arrived, Repeated: books.repeated, 'Out of order': books.outOfOrder }],
    violations:
      books.outOfOrder > 0 ? [`${books.outOfOrder} readings overtook an earlier one, or one is lost`] : [],
  };
}

export const edgePart: Part = {
  name: 'edge',
  title: `A million MQTT readings while the link is down and the edge host is killed ${KILLS} times`,
  async run({ scale }) {
    const site = await edgeSite(await (await startRabbitMq()).newVhost());
    const tenth = Math.ceil(100_000 * scale);
    let edge = await site.startEdge();
    for (let kill = 0; kill < KILLS; kill++) {
      const { messages } = await outboxOf(edge);
      const publishing = site.publish(tenth);
      await edge.waitFor(async () => (await outboxOf(edge)).messages > messages);
      await edge.kill();
      await publishing;
      edge = await site.startEdge();
    }
    const rest = async () => {
      await site.publish(tenth * (10 - KILLS));
      // Mosquitto hands on at its own pace.
      for (let before = -1, now = 0; now > before; await sleep(1000))
        [before, now] = [now, (await outboxOf(edge)).messages];
    };
    const memory = await watchMemory(edge, rest());
    const { rows, violations } = booked('The link returns', await site.deliver());
    const [first, last] = [memory.rows[1], memory.rows.at(-1)!].map((row) => row['Median resident MB']);
    return {
      rows: [{ ...rows[0], 'MB after warm-up': first, 'MB at the end': last }],
      violations: [...violations, ...memory.violations],
    };
  },
};

export const fullDiskPart: Part = {
  name: 'full-disk',
  title: 'An outbox on a disk of 8 MB, which fills up (mounts a tmpfs, so it needs root)',
  async run() {
    const site = await edgeSite(await (await startRabbitMq()).newVhost());
    const disk = site.env.DATAFLOW_STATE_DIR;
    await run('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', disk]);
    try {
      let edge = await site.startEdge();
      await site.publish(20_000);
      // Another program takes all that is left, the outbox's reserve included.
      await run('dd', ['if=/dev/zero', `of=${disk}/other`, 'bs=4k']).catch(() => {});
      await site.publish(80_000);
      await edge.waitFor(async () => (await outboxOf(edge)).status === 'down', PATIENCE);
      await edge.kill();
      edge = await site.startEdge();
      return booked('The link returns', await site.deliver());
    } finally {
      await run('umount', ['--lazy', disk]);
    }
  },
};
