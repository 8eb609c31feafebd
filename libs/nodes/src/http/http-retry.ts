import { setTimeout as sleep } from 'node:timers/promises';
import { Option, type Run, types } from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { HttpError } from './http-exchange';

const LONGEST_WAIT_SECONDS = 60;

export class RetryOptions {
  @Option(
    types.orDefault(types.integer),
    'How often to try in all, after a 5xx, 408, 429, a timeout or a network error.',
  )
  @Min(1)
  @Max(100)
  maxAttempts = 1;

  @Option(
    types.orDefault(types.double),
    'The first wait. Each further one is twice as long, or as long as `Retry-After` says, up to 60 s.',
  )
  @Min(0)
  backoffBaseSeconds = 1;
}

export async function withRetries<T>(run: Run, retry: RetryOptions, attempt: () => Promise<T>): Promise<T> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof HttpError) || error.retryAfterSeconds === undefined) throw error;
      if (attempts === retry.maxAttempts) {
        if (attempts > 1) error.message += ` (${attempts} attempts)`;
        throw error;
      }
      if (run.outside.isStandIn) continue;
      const seconds = Math.max(retry.backoffBaseSeconds * 2 ** (attempts - 1), error.retryAfterSeconds);
      // A signal of its own: the rounds of a loop would add too many listeners to the run's.
      const signal = AbortSignal.any([run.signal]);
      await sleep(Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000, undefined, { signal }).catch(() =>
        run.throwIfStopped(),
      );
    }
  }
}
