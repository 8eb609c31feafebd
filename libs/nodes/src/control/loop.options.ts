import { availableParallelism } from 'node:os';
import {
  doNothing,
  type Json,
  JsonArray,
  Option,
  type Step,
  TargetOptions,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';

export class LoopOptions extends TargetOptions {
  @Option(
    types.integer,
    'How many rounds may wait for I/O at once. 0 is the number of processors, and -1 is no limit.',
  )
  @Min(-1)
  maxDegreeOfParallelism = 0;

  @Option(types.transformations, 'The nodes of each round.')
  transformations: Step = doNothing;
}

export function parallelismOf({ maxDegreeOfParallelism: limit }: LoopOptions): number {
  if (limit === 0) return availableParallelism();
  return limit < 0 ? Infinity : limit;
}

/** Calls `next` when `waiting` is over, which costs no promise if it is over already. */
export function after(waiting: void | Promise<void>, next: () => void): void | Promise<void> {
  return waiting ? waiting.then(next) : next();
}

/** The results of a loop, by round. Those that are null or missing are left out. */
export function collected(results: readonly (Json | undefined)[]): JsonArray {
  return JsonArray.of(results.filter((result) => result !== undefined && result !== null));
}
