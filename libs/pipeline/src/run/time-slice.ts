/** How long all loops together may keep heartbeats, probes and other runs waiting. */
const TIME_SLICE_MS = 25;
/** Sends leave only between turns, and the broker should work on them while their loop goes on. */
const SENDING_SLICE_MS = 2;

const paused: (() => void)[] = [];
let sliceBeganAt: number | undefined;

/** Each turn of the event loop has one slice. One per run would add up to seconds when many runs loop. */
export function isSliceOver(now: number, isSending = false): boolean {
  if (sliceBeganAt === undefined) {
    sliceBeganAt = now;
    setImmediate(nextTurn);
  }
  return now - sliceBeganAt > (isSending ? SENDING_SLICE_MS : TIME_SLICE_MS);
}

/** For a loop that found the slice over. Loops resume in the order in which they paused. */
export function resumeInLaterSlice(resume: () => void): void {
  paused.push(resume);
}

function nextTurn(): void {
  sliceBeganAt = undefined;
  while (paused.length > 0 && !isSliceOver(performance.now())) paused.shift()!();
}
