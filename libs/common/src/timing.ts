import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from './errors';

/** Node.js fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Ends early, and quietly, when `signal` aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(ignore);
}

/** The promise's outcome, or undefined if it takes longer. */
export async function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  const done = new AbortController();
  return Promise.race([promise, pause(ms, done.signal).then(ignore)]).finally(() => done.abort());
}
