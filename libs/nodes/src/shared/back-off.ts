import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '@dataflow-host/pipeline';

const LONGEST_SECONDS = 60;

/** The pause after a failed attempt, which doubles with each. Throws if the run ends meanwhile. */
export async function backOff(
  run: Run,
  attempts: number,
  baseSeconds: number,
  leastSeconds = 0,
): Promise<void> {
  const seconds = Math.min(Math.max(baseSeconds * 2 ** (attempts - 1), leastSeconds), LONGEST_SECONDS);
  await sleep(seconds * 1000, undefined, { signal: run.signal }).catch(() => run.throwIfStopped());
}
