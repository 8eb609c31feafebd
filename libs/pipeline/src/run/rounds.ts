import { setImmediate as nextTurn } from 'node:timers/promises';
import { DataPipelineException } from '../errors';
import { ListStop } from './list-stop';
import type { Run } from './run';

const ROUNDS_PER_CLOCK_CHECK = 16;
/** How long a loop may keep heartbeats, probes and other runs waiting. */
const TIME_SLICE_MS = 25;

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
  let next = 0;
  let pause: Promise<void> | undefined;
  let failure: { error: unknown } | undefined;

  const fail = (error: unknown, index: number): void => {
    if (error instanceof ListStop) return;
    failure ??= { error: error instanceof DataPipelineException ? error.within(`[${index}]`) : error };
  };

  /** Runs rounds until one has to wait, and returns what to wait for. */
  const advance = (): Promise<void> | undefined => {
    while (next < count && !failure && !pause) {
      const index = next++;
      try {
        if (next % ROUNDS_PER_CLOCK_CHECK === 0) {
          run.throwIfStopped();
          if (performance.now() - run.lastPauseAt > TIME_SLICE_MS) pause = nextTurn().then(resume);
        }
        const waiting = round(index);
        if (waiting) return waiting.catch((error) => fail(error, index));
      } catch (error) {
        fail(error, index);
      }
    }
    return pause;
  };

  const resume = (): void => {
    run.lastPauseAt = performance.now();
    pause = undefined;
  };

  const finish = (): void => {
    if (failure) throw failure.error;
  };

  const first = advance();
  if (!first) return finish();

  const work = async (waiting: Promise<void> | undefined): Promise<void> => {
    for (; waiting; waiting = advance()) await waiting;
  };
  const workers = [work(first)];
  const workerCount = Math.min(parallelism, count - next + 1);
  while (workers.length < workerCount) workers.push(work(advance()));
  return Promise.all(workers).then(finish);
}
