import { backOffMs, HandBackError, pause } from '@dataflow-host/common';
import {
  type DataContext,
  type NodeInfo,
  type NodeScope,
  Option,
  type Run,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { HttpError, isFinal } from './http-error';
import { type HttpRequest, isIdempotent } from './http-request';

const FIRST_OUTAGE_WAIT_MS = 100;
const LONGEST_OUTAGE_WAIT_MS = 5000;
const LONGEST_RETRY_WAIT_MS = 60_000;
/** A wrong Retry-After must not stop a pipeline for days. */
const LONGEST_RETRY_AFTER_MS = 3_600_000;
/** Not without end, since it may be this very request that makes the server hang up. */
const ATTEMPTS_AFTER_HANG_UP = 3;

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
    'The first wait. Each further one is twice as long, up to 60 s, or as long as `Retry-After` says.',
  )
  @Min(0)
  backoffBaseSeconds = 1;

  waitMsAfter(attempts: number): number {
    return Math.min(this.backoffBaseSeconds * 1000 * 2 ** (attempts - 1), LONGEST_RETRY_WAIT_MS);
  }
}

/** Warns of attempts that the run would not live to make. */
export function checkRetry(
  scope: NodeScope<{ retry?: RetryOptions }>,
  retry: RetryOptions | undefined,
): void {
  let waitMs = 0;
  for (let attempts = 1; retry && attempts < retry.maxAttempts; attempts++)
    waitMs += retry.waitMsAfter(attempts);
  scope.checkFitsRun(waitMs, 'The waits between these attempts', 'retry');
}

/** Decides for one node whether a failed request is sent again, and shows its waits as the node's outage. */
export class Retrier {
  private waitingRuns = 0;
  /** By origin: the answer whose Retry-After holds back the node's other runs too. */
  private readonly holds = new Map<string, { readonly until: number; readonly error: HttpError }>();

  /** @param retry What the pipeline has written. Without it, a run that can wait outlasts an outage. */
  constructor(
    private readonly node: NodeInfo,
    private readonly retry?: RetryOptions,
  ) {}

  async send<T>(context: DataContext, request: HttpRequest, attempt: () => Promise<T>): Promise<T> {
    const { run } = context;
    const { origin } = request.url;
    const outlasts = (): boolean => !this.retry && run.outside.canWait === true;
    let hasWaited = false;
    const wait = (ms: number, error: HttpError): Promise<void> => {
      if (!hasWaited) this.waitingRuns++;
      hasWaited = true;
      return this.wait(context, ms, error);
    };

    try {
      for (let attempts = 1, hangUps = 0; ; attempts++) {
        for (let hold; outlasts() && (hold = this.holdOn(origin));)
          await wait(hold.until - performance.now(), hold.error);
        const begunAt = performance.now();
        try {
          return await attempt();
        } catch (error) {
          if (!(error instanceof HttpError)) throw error;
          if (error.mayHaveActed && !isIdempotent(request) && context.effects?.forbidsRepeats) throw error;
          if (this.retry) await wait(writtenWaitMs(this.retry, attempts, error, run), error);
          else if (isHangUp(error) && isIdempotent(request) && ++hangUps < ATTEMPTS_AFTER_HANG_UP) continue;
          else if (error.kind !== 'outage' || !outlasts()) throw error;
          else {
            // A host that drops packets makes each attempt last until the connect timeout.
            run.discount(performance.now() - begunAt);
            if (!run.outside.isStandIn) this.hold(origin, error);
            await wait(backOffMs(attempts, FIRST_OUTAGE_WAIT_MS, LONGEST_OUTAGE_WAIT_MS), error);
          }
        }
      }
    } finally {
      if (hasWaited && --this.waitingRuns === 0) this.node.reportOutage(undefined);
    }
  }

  private async wait({ run, effects }: DataContext, ms: number, error: HttpError): Promise<void> {
    if (run.outside.isStandIn) {
      if (this.retry || run.outside.endsOutage?.()) return;
      throw error;
    }
    this.node.reportOutage(error.message);
    effects?.noteWaiting();
    // Only the pause counts as an outage, which a stop cuts short: an attempt that is under way may act.
    await pause(ms, run.signal).finally(this.retry ? undefined : run.beginWait('outage'));
    if (!run.signal.aborted) return;
    if (this.retry) run.throwIfStopped();
    throw new HandBackError(`${this.node.label} is still waiting for its destination: ${error.message}`);
  }

  private hold(origin: string, error: HttpError): void {
    const until = performance.now() + Math.min(error.retryAfterMs, LONGEST_RETRY_AFTER_MS);
    if (error.retryAfterMs > 0 && until > (this.holds.get(origin)?.until ?? 0))
      this.holds.set(origin, { until, error });
  }

  private holdOn(origin: string): { until: number; error: HttpError } | undefined {
    const hold = this.holds.get(origin);
    if (hold && hold.until > performance.now()) return hold;
    this.holds.delete(origin);
    return undefined;
  }
}

/** Throws `error` if there is to be no further attempt. */
function writtenWaitMs(retry: RetryOptions, attempts: number, error: HttpError, run: Run): number {
  if (isFinal(error.kind)) throw error;
  const waitMs = Math.max(retry.waitMsAfter(attempts), error.retryAfterMs);
  const longestMs = Math.min(run.remainingMs, run.outside.canWait ? Infinity : LONGEST_RETRY_WAIT_MS);
  if (attempts < retry.maxAttempts && waitMs <= longestMs) return waitMs;
  if (attempts < retry.maxAttempts) error.message += ` (the run cannot wait ${Math.ceil(waitMs / 1000)} s)`;
  else if (attempts > 1) error.message += ` (${attempts} attempts)`;
  throw error;
}

function isHangUp({ kind, code }: HttpError): boolean {
  return kind === 'answerLost' && code !== 'HTTP_TIMEOUT';
}
