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

/**
 * How long to wait after the given number of failures in a row. The wait doubles each time, up to `longestMs`.
 * It is shortened by up to a quarter at random, so that replicas do not all come back at the same moment.
 */
export function backOffMs(failures: number, firstMs: number, longestMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), longestMs) * (1 - Math.random() / 4);
}
