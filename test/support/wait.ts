import { setTimeout as sleep } from 'node:timers/promises';

export interface WaitOptions {
  timeoutMs?: number;
  intervalMs?: number;
  /** Ends the wait early, with the signal's reason as the error. */
  signal?: AbortSignal;
}

/** Repeats `attempt` until it stops throwing, and rethrows its last error when time is up. */
export async function eventually<T>(
  attempt: () => T | Promise<T>,
  { timeoutMs = 30_000, intervalMs = 25, signal }: WaitOptions = {},
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      if (Date.now() >= deadline) throw error;
    }
    await sleep(intervalMs);
  }
}

type Falsy = false | 0 | '' | null | undefined;

/** Repeats `condition` until it gives something truthy, and returns that. */
export function waitFor<T>(
  condition: () => T | Falsy | Promise<T | Falsy>,
  options?: WaitOptions,
): Promise<T> {
  return eventually(async () => {
    const value = await condition();
    if (!value) throw new Error(`Timed out waiting for ${condition.toString()}`);
    return value;
  }, options);
}

/** `Array.fromAsync`, which Node.js 20 lacks. */
export async function toArray<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
