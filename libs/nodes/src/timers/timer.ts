import { backOffMs, HandBackError, messageOf, pause } from '@dataflow-host/common';
import { type NodeInfo } from '@dataflow-host/pipeline';

/** Node's timers overflow at 25 days; short naps also follow a clock that was set. */
const LONGEST_SLEEP_MS = 60_000;
const FIRST_BACKOFF_MS = 1000;

export interface Timetable {
  /** In milliseconds since 1970. */
  readonly first: number;
  nextAfter(time: number): number;
  /** A turn is skipped while this many are under way. */
  readonly mostAtOnce: number;
}

/** Calls `fire` by the timetable until `held` aborts, then waits for the calls under way. */
export async function runOnTimer(
  timetable: Timetable,
  fire: () => Promise<unknown>,
  held: AbortSignal,
  node: NodeInfo,
): Promise<void> {
  const underWay = new Set<Promise<unknown>>();
  for (let due = timetable.first; !held.aborted;) {
    await napUntil(due, held);
    const now = Date.now();
    if (now < due || held.aborted) continue;
    due = timetable.nextAfter(now);
    if (underWay.size >= timetable.mostAtOnce) continue;

    const turn: Promise<unknown> = takeTurn(fire, held, node).then(() => underWay.delete(turn));
    underWay.add(turn);
  }
  await Promise.all(underWay);
}

/** Sleeps until `time`, but for a minute at most. */
export async function napUntil(time: number, signal: AbortSignal): Promise<void> {
  const ms = time - Date.now();
  if (ms > 0) await pause(Math.min(ms, LONGEST_SLEEP_MS), signal);
}

/**
 * A turn that is handed back is taken again, as a queue would deliver its message again.
 * Gives false if `held` aborted before the turn was over.
 */
export async function takeTurn(
  fire: () => Promise<unknown>,
  held: AbortSignal,
  node: NodeInfo,
): Promise<boolean> {
  for (let failures = 1; !held.aborted; failures++) {
    try {
      await fire();
      return true;
    } catch (error) {
      if (!(error instanceof HandBackError)) {
        node.logger.error(`${node.label}: what failed in a run could not be kept. ${messageOf(error)}`);
        return true;
      }
      if (!held.aborted)
        node.logger.warn(`${node.label} will repeat a run that could not finish. ${error.message}`);
      await pause(backOffMs(failures, FIRST_BACKOFF_MS, LONGEST_SLEEP_MS), held);
    }
  }
  return false;
}
