import { backOffMs, ignore, messageOf, pause } from '@dataflow-host/common';
import type { Lane } from './lane';
import type { OutboxFile, StoredEntry } from './outbox-file';

/** One batch is read and sent while the one before it is confirmed. */
const BATCH = { count: 256, bytes: 2 ** 20 };

/** Resolves when the destination has the entry for good. It waits out an outage, until `signal` aborts. */
export type Deliver = (entry: string, lane: string, signal: AbortSignal) => Promise<void>;

/** Delivers a lane's entries in order, until it is empty or `closed` aborts. */
export async function forward(
  lane: Lane,
  file: OutboxFile,
  deliver: Deliver,
  closed: AbortSignal,
  onProgress: () => void,
): Promise<void> {
  const send = (batch: StoredEntry[]): Promise<unknown> => {
    const confirmed = Promise.all(batch.map(({ value }) => deliver(value, lane.name, closed)));
    // It may fail before it is waited for.
    confirmed.catch(ignore);
    return confirmed;
  };

  for (let failures = 1; lane.count > 0 && !closed.aborted; failures++) {
    try {
      let batch = await file.read(lane.name, lane.head.index, BATCH);
      let confirmed = send(batch);
      while (batch.length > 0 && !closed.aborted) {
        const last = batch.at(-1)!.key;
        batch = await file.read(lane.name, last[1] + 1, BATCH);
        const earlier = confirmed;
        confirmed = send(batch);
        await earlier;
        lane.leftUpTo(last, batch[0]?.key);
        lane.forwardingProblem = undefined;
        failures = 1;
        onProgress();
      }
    } catch (error) {
      lane.forwardingProblem = messageOf(error);
      await pause(backOffMs(failures, 1000, 60_000), closed);
    }
  }
}
