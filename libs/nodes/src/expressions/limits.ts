import { DataError, ensureRoom, isSliceOver, resumeInLaterSlice, type Run } from '@dataflow-host/pipeline';
import { computedNumber } from './kept-number';

const STEPS_PER_CLOCK_CHECK = 64;
const MOST_OPEN_STEPS = 10_000;
/** JSONata works on all groups of a grouping side by side, so a large input opens many steps without any depth. */
const OPEN_STEPS_PER_VALUE = 10;
const BYTES_PER_SLICE = 16 * 2 ** 20;

/** Watches the steps of one evaluation: bounds its time, depth and memory, and lets other work run meanwhile. */
export class Limits {
  private readonly mostOpenSteps: number;
  private steps = 0;
  private openSteps = 0;
  private deadline: number;
  private pause?: Promise<void>;
  private isOver = false;

  constructor(
    private readonly run: Run,
    private readonly timeoutMs: number,
    inputValues: number,
  ) {
    this.mostOpenSteps = MOST_OPEN_STEPS + inputValues * OPEN_STEPS_PER_VALUE;
    this.deadline = performance.now() + timeoutMs;
  }

  enter(): Promise<void> | undefined {
    if (this.isOver) throw new Error('Another branch of the expression has failed');
    if (++this.openSteps > this.mostOpenSteps)
      throw new DataError(
        'TOO_DEEP',
        `The expression recurses too deeply: ${this.mostOpenSteps} steps are under way`,
      );
    if (!this.pause && ++this.steps % STEPS_PER_CLOCK_CHECK === 0) this.checkClock();
    return this.pause;
  }

  leave(result: unknown): void {
    this.openSteps--;
    if (typeof result === 'number') computedNumber(result);
    // The next step may double it.
    else if (typeof result === 'string') ensureRoom(result.length * 4);
    else if (Array.isArray(result)) ensureRoom(result.length * 16);
  }

  /** Also stops the branches that are still under way after a failure. */
  end(): void {
    this.isOver = true;
  }

  private checkClock(): void {
    this.run.throwIfStopped();
    const now = performance.now();
    if (now > this.deadline)
      throw new DataError(
        'EXPRESSION_TOO_SLOW',
        `The expression took longer than its timeout of ${this.timeoutMs / 1000} s`,
      );
    if (!isSliceOver(now)) return;
    if (this.steps > MOST_OPEN_STEPS) ensureRoom(BYTES_PER_SLICE);
    this.pause = new Promise<void>(resumeInLaterSlice).then(() => {
      // The time that other runs took does not count.
      this.deadline += performance.now() - now;
      this.pause = undefined;
    });
  }
}
