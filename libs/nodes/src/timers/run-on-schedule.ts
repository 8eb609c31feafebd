import { messageOf } from '@dataflow-host/common';
import type { TriggerHost } from '@dataflow-host/dataflow';
import type { Lease, StateStore } from '@dataflow-host/event-hub';
import type { NodeInfo } from '@dataflow-host/pipeline';
import type { Schedule } from './schedule';
import { napUntil, takeTurn } from './timer';

const FORMAT_VERSION = 1;
/** A takeover is much shorter. A longer gap is an outage, after which a burst of runs would help nobody. */
const LONGEST_TAKEOVER_MS = 60_000;

export interface ScheduledWork {
  readonly schedule: Schedule;
  /** Whether the last of the times that were missed runs late. */
  readonly catchUp: boolean;
  readonly mostAtOnce: number;
  /** A time that comes while `mostAtOnce` runs are under way does not count as missed. */
  readonly skipsWhileBusy?: boolean;
  readonly fire: (time: number) => Promise<unknown>;
}

interface Stored {
  readonly version: number;
  readonly schedule: string;
  readonly doneUntil: number;
}

/** Does the work at its times, on one replica. The next replica goes on from the last time that was done. */
export function runOnSchedule(
  work: ScheduledWork,
  host: Pick<TriggerHost, 'exclusively'>,
  node: NodeInfo,
): Lease {
  const startedAt = Date.now();
  return host.exclusively((held, state) => new Scheduler(work, state, node).run(startedAt, held));
}

class Scheduler {
  private doneUntil = 0;

  constructor(
    private readonly work: ScheduledWork,
    private readonly state: StateStore,
    private readonly node: NodeInfo,
  ) {}

  async run(startedAt: number, held: AbortSignal): Promise<void> {
    const { schedule, catchUp, mostAtOnce, skipsWhileBusy, fire } = this.work;
    const underWay = new Set<Promise<unknown>>();
    const heldAt = Date.now();
    const takeoverFrom = Math.max(startedAt, heldAt - LONGEST_TAKEOVER_MS);
    let handled = await this.restore(startedAt);
    let idleSince = heldAt;

    while (!held.aborted) {
      const next = schedule.nextAfter(handled);
      await napUntil(next, held);
      const inTakeover = schedule.nextAfter(Math.max(handled, takeoverFrom));
      const due = inTakeover <= heldAt ? inTakeover : schedule.lastBetween(handled, Date.now());
      if (held.aborted || due === undefined) continue;

      const mayRunLate = catchUp && !(skipsWhileBusy && due > heldAt);
      const runs = inTakeover <= heldAt || due > idleSince || mayRunLate;
      if (!runs || due > next) this.logSkipped(next, runs ? schedule.lastBetween(handled, due - 1)! : due);
      handled = due;
      if (!runs) continue;

      const turn: Promise<unknown> = takeTurn(() => fire(due), held, this.node)
        .then((isDone) => (isDone ? this.save(due) : undefined))
        .then(() => underWay.delete(turn));
      underWay.add(turn);
      if (underWay.size < mostAtOnce) continue;
      await Promise.race(underWay);
      idleSince = Date.now();
    }
    await Promise.all(underWay);
  }

  /** A schedule that is new or was changed has missed nothing. */
  private async restore(startedAt: number): Promise<number> {
    const stored = await this.state
      .read()
      .then(parseStored)
      .catch((error: unknown) => {
        this.node.logger.warn(`${this.node.label} cannot tell whether it missed a time: ${messageOf(error)}`);
      });
    // A clock that was far ahead must not silence the schedule until then.
    const doneUntil =
      stored && stored.doneUntil < Date.now() + LONGEST_TAKEOVER_MS ? stored.doneUntil : undefined;
    if (doneUntil !== undefined && stored?.schedule === this.work.schedule.id)
      return (this.doneUntil = doneUntil);
    await this.save(Math.max(doneUntil ?? 0, startedAt));
    return this.doneUntil;
  }

  private async save(time: number): Promise<void> {
    this.doneUntil = Math.max(this.doneUntil, time);
    const stored: Stored = {
      version: FORMAT_VERSION,
      schedule: this.work.schedule.id,
      doneUntil: this.doneUntil,
    };
    await this.state.write(JSON.stringify(stored)).catch((error: unknown) => {
      this.node.logger.warn(
        `${this.node.label} cannot record its last run, so a restart may repeat it: ${messageOf(error)}`,
      );
    });
  }

  private logSkipped(first: number, last: number): void {
    const [from, to] = [first, last].map((time) => new Date(time).toISOString());
    this.node.logger.warn(
      `${this.node.label} skips ${from === to ? from : `its times from ${from} to ${to}`}`,
    );
  }
}

function parseStored(text: string | undefined): Stored | undefined {
  const stored = text ? (JSON.parse(text) as Stored) : undefined;
  if (!stored || stored.version === FORMAT_VERSION) return stored;
  throw new Error(`its state has format ${stored.version}, which needs a later release`);
}
