import { backOffMs, messageOf, pause } from '@dataflow-host/common';
import type { TriggerHost } from '@dataflow-host/dataflow';
import type { NodeInfo } from '@dataflow-host/pipeline';
import type { FileMemory } from '../memory/file-memory';
import type { Signals } from '../memory/shared-lease';
import type { Folder } from './folder';
import type { ReadingOptions } from './reading.options';

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 5000;
/** `--once` gives up after this many failures with no progress between them. */
export const ATTEMPTS_WHEN_ONCE = 4;

export const retryDelayMs = (failures: number): number =>
  backOffMs(failures, FIRST_BACKOFF_MS, LONGEST_BACKOFF_MS);

/** What a file trigger works with while it holds its lease. */
export interface Shift extends Signals {
  readonly host: TriggerHost;
  readonly node: NodeInfo;
  readonly folder: Folder;
  readonly options: ReadingOptions;
  readonly memory: FileMemory;
}

/** The trigger is paused, and shows why, until its state can be read or written. No row is repeated meanwhile. */
export async function outlastStateOutage<T>(
  { host, node, stopped }: Pick<Shift, 'host' | 'node' | 'stopped'>,
  attempt: () => Promise<T>,
): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      const result = await attempt();
      if (failures > 1) node.reportOutage(undefined);
      return result;
    } catch (error) {
      if (stopped.aborted || (host.isOnce && failures >= ATTEMPTS_WHEN_ONCE)) throw error;
      node.reportOutage(messageOf(error));
      await pause(retryDelayMs(failures), stopped);
    }
  }
}

export class StateError extends Error {}

export function saveProgress(shift: Shift): Promise<void> {
  return outlastStateOutage(shift, () =>
    shift.memory.save().catch((cause: unknown) => {
      const isDisk = typeof (cause as NodeJS.ErrnoException).errno === 'number';
      const remedy = isDisk
        ? '. Make room in the state folder (--state-dir), and see that it can be written'
        : '';
      throw new StateError(`What has been read cannot be noted: ${messageOf(cause)}${remedy}`, { cause });
    }),
  );
}
