import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DataError } from './errors';

const MB = 2 ** 20;
/** Less than this is never refused, so that small runs go on beside one that fills the heap. */
export const LARGE_BYTES = MB;
/** V8 aborts the process when collecting leaves more than 80% of the heap in use a few times in a row. */
const COLLECT_ABOVE = 0.78;
const REFUSE_ABOVE = 0.66;

/** V8's own limit includes the young generation, where nothing can stay. */
const heapBytes = ((): number => {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const megabytes = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  return megabytes ? Number(megabytes) * MB : getHeapStatistics().heap_size_limit * 0.9;
})();

const usedBytes = (): number => getHeapStatistics().used_heap_size;

let collectGarbage: (() => void) | undefined;

/**
 * For work that is about to take about `bytes` of memory. Throws `DataError` if the heap has no room for them,
 * so that one run fails and not the whole process.
 */
export function ensureRoom(bytes: number): void {
  if (bytes < LARGE_BYTES || usedBytes() + bytes < heapBytes * COLLECT_ABOVE) return;
  if (bytes < heapBytes * REFUSE_ABOVE && liveBytes() + bytes < heapBytes * REFUSE_ABOVE) return;
  throw new DataError(
    'OUT_OF_MEMORY',
    `The run needs more memory than the heap of ${Math.round(heapBytes / MB)} MB has left. ` +
      'Work on less data at once, or raise --max-old-space-size in NODE_OPTIONS',
  );
}

/** What is in use may be mostly garbage, which is no reason to fail a run. */
function liveBytes(): number {
  if (!collectGarbage) {
    setFlagsFromString('--expose-gc');
    collectGarbage = runInNewContext('gc') as () => void;
  }
  collectGarbage();
  return usedBytes();
}
