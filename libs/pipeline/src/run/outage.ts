import { setTimeout as sleep } from 'node:timers/promises';
import { backOffMs, HandBackError, messageOf } from '@dataflow-host/common';
import type { NodeInfo } from './node-info';
import { isOutcomeUnknown } from '../errors';
import type { Run } from './run';

const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 5000;

/**
 * Tries `send` until its destination takes it. An outage is not the data's fault: it shows in the node's
 * health meanwhile, and if the run has to end first, its message stays at the source.
 */
export async function outlastOutage<T>(
  run: Run,
  node: NodeInfo,
  send: () => Promise<T>,
  isOutage: (error: unknown) => boolean,
): Promise<T> {
  if (run.isStopped) run.throwIfStopped();
  let endWait: (() => void) | undefined;
  try {
    for (let failures = 1; ; failures++) {
      try {
        const result = await send();
        node.reportOutage(undefined);
        return result;
      } catch (error) {
        if (isOutcomeUnknown(error)) throw error;
        // An attempt that was cut short says nothing about the destination.
        if (run.signal.reason instanceof HandBackError) throw run.signal.reason;
        if (!run.signal.aborted && !isOutage(error)) {
          node.reportOutage(undefined);
          throw error;
        }
        const reason = messageOf(error);
        node.reportOutage(reason);
        endWait ??= run.beginWait('outage');
        const waitMs = backOffMs(failures, FIRST_BACKOFF_MS, LONGEST_BACKOFF_MS);
        await sleep(waitMs, undefined, { signal: run.signal }).catch(() => {
          throw new HandBackError(`${node.label} is still waiting for its destination: ${reason}`);
        });
      }
    }
  } finally {
    endWait?.();
  }
}
