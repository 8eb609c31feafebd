type Step = () => unknown;

// On the global object, so that the Jest environment reaches the list from outside the test's sandbox.
const holder = globalThis as { cleanUpSteps?: Step[] };

/** Registers what `cleanUp` must undo. Everything in this folder registers itself. */
export function onCleanUp(step: Step): void {
  (holder.cleanUpSteps ??= []).push(step);
}

/** Stops and removes, newest first. Jest does this after each test file; a script calls it itself. */
export async function cleanUp(steps = holder.cleanUpSteps ?? []): Promise<void> {
  while (steps.length > 0) await steps.pop()!();
}
