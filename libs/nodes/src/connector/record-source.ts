import { backOffMs, ignore, messageOf, pause } from '@dataflow-host/common';
import { type RunningSource, type Source, sourceOf } from '@dataflow-host/dataflow';
import type { NodeInfo } from '@dataflow-host/pipeline';
import { Reading, type Term } from './reading';
import type { RecordReader } from './record-reader';

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 5000;
const ATTEMPTS_WHEN_ONCE = 4;
/** A connection that lasts this long ends a series of failures. */
const STABLE_MS = 5000;

/**
 * The source of a trigger that is sent records, and runs the pipeline on `{records}`. One replica at a time
 * connects. A server that is away shows as an outage and is tried again.
 */
export function recordSource<Client, Receipt>(node: NodeInfo, reader: RecordReader<Client, Receipt>): Source {
  return (host): RunningSource => {
    let finish: (reading: Promise<void>) => void;
    const drained = host.isOnce ? new Promise<void>((resolve) => (finish = resolve)) : undefined;
    let hasConnected = false;
    const lease = host.exclusively(async (held, state) => {
      const reading = keepReading({ host, node, reader, held, state }, () => (hasConnected = true));
      if (!drained) return reading;
      finish(reading);
      await reading.catch(ignore);
    });
    // Not ready before it listens, since a server may keep nothing for a client that it has never seen.
    const isStarting = (): boolean => lease.state === 'held' && !hasConnected && node.outage === undefined;
    const listening = {
      get state() {
        return isStarting() ? 'starting' : lease.state;
      },
      close: () => lease.close(),
    };
    return sourceOf([listening], drained);
  };
}

async function keepReading<Client, Receipt>(
  term: Term<Client, Receipt>,
  onConnected: () => void,
): Promise<void> {
  const { host, node, held } = term;
  for (let failures = 0; !held.aborted;) {
    let connectedAt = Infinity;
    try {
      return await new Reading(term).read(() => {
        connectedAt = performance.now();
        onConnected();
      });
    } catch (error) {
      if (held.aborted) break;
      failures = performance.now() - connectedAt > STABLE_MS ? 1 : failures + 1;
      node.reportOutage(messageOf(error));
      if (host.isOnce && failures >= ATTEMPTS_WHEN_ONCE)
        throw new Error(`${node.label}: ${node.outage}`, { cause: error });
      await pause(backOffMs(failures, FIRST_BACKOFF_MS, LONGEST_BACKOFF_MS), held);
    }
  }
  if (host.isOnce) throw new Error(`${node.label} was stopped before it had read everything`);
}
