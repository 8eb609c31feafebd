import { DataPipelineException, isOutcomeUnknown } from '../errors';
import { ensureRoom, LARGE_BYTES } from '../heap';
import { ListStop } from './list-stop';
import type { Run } from './run';
import { isSliceOver, resumeInLaterSlice } from './time-slice';

const ROUNDS_PER_CLOCK_CHECK = 16;
const BYTES_PER_RESULT = 8;
/** A run with less work behind it is not what fills the heap, and does not fail for it. */
const HARMLESS_ROUNDS = 20_000;
const HARMLESS_PAUSES = 3;
/** What a run may use even when the slice is over, so that a short loop does not line up behind long ones. */
const OWN_TIME_MS = 1;

/**
 * Calls `round` for each index, in order, with at most `parallelism` rounds waiting at once. Stays
 * synchronous while the rounds do and the time slice lasts. After a failure no further round starts.
 */
export function runRounds(
  run: Run,
  count: number,
  parallelism: number,
  round: (index: number) => void | Promise<void>,
): void | Promise<void> {
  if (count < Infinity) ensureRoom(count * BYTES_PER_RESULT);
  return new Rounds(run, count, parallelism, run.debugger?.rounds(round) ?? round).start();
}

class Rounds {
  private next = 0;
  private waiting = 0;
  private isPaused = false;
  private failure?: { error: unknown };
  private onEnd?: () => void;

  constructor(
    private readonly run: Run,
    private readonly count: number,
    private readonly parallelism: number,
    private readonly round: (index: number) => void | Promise<void>,
  ) {}

  start(): void | Promise<void> {
    this.advance();
    if (this.isOver) return this.throwIfFailed();
    return new Promise<void>((resolve) => (this.onEnd = resolve)).then(() => this.throwIfFailed());
  }

  /** Holds only after `advance`, which leaves rounds unstarted only for one of these reasons or a failure. */
  private get isOver(): boolean {
    return this.waiting === 0 && !this.isPaused;
  }

  private advance(): void {
    while (this.next < this.count && this.waiting < this.parallelism && !this.failure && !this.isPaused) {
      const index = this.next++;
      try {
        if (++this.run.rounds % ROUNDS_PER_CLOCK_CHECK === 0) this.checkClock();
        const result = this.round(index);
        if (result) this.waitFor(result, index);
      } catch (error) {
        this.fail(error, index);
      }
    }
    if (this.isOver) this.onEnd?.();
  }

  private checkClock(): void {
    const { run } = this;
    run.throwIfStopped();
    const now = performance.now();
    if (now - run.lastPauseAt <= OWN_TIME_MS) return;
    if (now - run.lastHeapCheckAt > OWN_TIME_MS) this.checkHeap(now);
    if (!isSliceOver(now, run.isSending)) return;
    run.pauses++;
    this.isPaused = true;
    resumeInLaterSlice(() => {
      run.lastPauseAt = performance.now();
      this.isPaused = false;
      this.advance();
    });
  }

  private checkHeap(now: number): void {
    const { run } = this;
    run.lastHeapCheckAt = now;
    if (run.rounds < HARMLESS_ROUNDS && run.pauses < HARMLESS_PAUSES) return;
    try {
      ensureRoom(LARGE_BYTES);
    } catch (error) {
      // Also ends its other loops, and those that go on after a failed round.
      run.stop(error as Error);
      throw error;
    }
  }

  private waitFor(result: Promise<void>, index: number): void {
    this.waiting++;
    result.then(
      () => this.endWait(),
      (error) => {
        this.fail(error, index);
        this.endWait();
      },
    );
  }

  private endWait(): void {
    this.waiting--;
    this.advance();
  }

  private fail(error: unknown, index: number): void {
    if (error instanceof ListStop) return;
    // The first failure counts, unless a later one forbids running the input again.
    if (this.failure && (isOutcomeUnknown(this.failure.error) || !isOutcomeUnknown(error))) return;
    this.failure = { error: error instanceof DataPipelineException ? error.within(`[${index}]`) : error };
  }

  private throwIfFailed(): void {
    if (this.failure) throw this.failure.error;
  }
}
