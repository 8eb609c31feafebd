import { Option, type Run, types } from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { backOff } from '../shared/back-off';
import { HttpError } from './http-exchange';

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
      if (!run.outside.isStandIn)
        await backOff(run, attempts, retry.backoffBaseSeconds, error.retryAfterSeconds);
    }
  }
}
