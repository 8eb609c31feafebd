/** How long all loops together may keep their own sends, heartbeats, probes and other runs waiting. */
const TIME_SLICE_MS = 2;

const paused: (() => void)[] = [];
let sliceEndsAt: number | undefined;

/** Each turn of the event loop has one slice. One per run would add up to seconds when many runs loop. */
export function isSliceOver(now: number): boolean {
  if (sliceEndsAt === undefined) {
    sliceEndsAt = now + TIME_SLICE_MS;
    setImmediate(nextTurn);
  }
  return now > sliceEndsAt;
}

/** For a loop that found the slice over. Loops resume in the order in which they paused. */
export function resumeInLaterSlice(resume: () => void): void {
  paused.push(resume);
}

function nextTurn(): void {
  sliceEndsAt = undefined;
  while (paused.length > 0 && !isSliceOver(performance.now())) paused.shift()!();
}
