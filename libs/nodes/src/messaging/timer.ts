import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@dataflow-host/common';
import { HandBackError } from '@dataflow-host/event-hub';
import { type NodeInfo } from '@dataflow-host/pipeline';

/** Node's timers overflow at 25 days; short naps also follow a clock that was set. */
const LONGEST_SLEEP_MS = 60_000;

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
  // A timer has no message to keep, so the log is all that can tell of it.
  const report = (error: unknown): void => {
    if (error instanceof HandBackError) return;
    node.logger.error(`${node.label}: what failed in a run could not be kept. ${messageOf(error)}`);
  };
  for (let due = timetable.first; !held.aborted;) {
    const now = Date.now();
    if (now < due) {
      await sleep(Math.min(due - now, LONGEST_SLEEP_MS), undefined, { signal: held }).catch(() => {});
      continue;
    }
    due = timetable.nextAfter(now);
    if (underWay.size >= timetable.mostAtOnce) continue;

    const turn: Promise<unknown> = fire()
      .catch(report)
      .then(() => underWay.delete(turn));
    underWay.add(turn);
  }
  await Promise.all(underWay);
}
