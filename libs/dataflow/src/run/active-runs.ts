import { setMaxListeners } from 'node:events';
import { HandBackError, InFlight } from '@dataflow-host/common';
import type { HostedRun } from './hosted-run';

/** Why runs are to end, and by when. */
export interface Stop {
  /** `swap`: new nodes take over behind the same triggers. `restart`: the triggers are replaced too. */
  readonly kind: 'swap' | 'restart' | 'pause' | 'final';
  readonly reason: string;
  /** On the clock of `performance.now`. */
  readonly deadline: number;
}

/** The unfinished runs of one version of a pipeline, and the rules by which a stop ends them. */
export class ActiveRuns {
  /** Runs that are under way or wait for their turn. */
  count = 0;
  readonly started = new InFlight<HostedRun>();
  /** Why runs that have not begun are handed back. They must not overtake one that was. */
  refusal?: { readonly reason: string; readonly includesCommands: boolean };
  private sends = newController();
  private readonly onIdle: (() => void)[] = [];

  /** Ends the waits of sends. All runs share it, since a signal for each would slow the quick ones. */
  get signal(): AbortSignal {
    return this.sends.signal;
  }

  leave(): void {
    if (--this.count === 0 && this.onIdle.length > 0) for (const wake of this.onIdle.splice(0)) wake();
  }

  async idle(): Promise<void> {
    if (this.count > 0) await new Promise<void>((resolve) => this.onIdle.push(resolve));
  }

  /**
   * Called again and again during a stop. Before the deadline it interrupts the runs that only wait out an
   * outage, and after it all.
   * @param sendsAreHeldUp The runs' events cannot be delivered now.
   * @param fate What becomes of the interrupted runs.
   */
  hurry({ kind, reason, deadline }: Stop, sendsAreHeldUp: boolean, fate: HostedRun['fate']): void {
    const isOverdue = performance.now() >= deadline;
    // What a timer's run has fetched is kept nowhere else, so it gets its chance unless new nodes are coming.
    const sparesTimers = kind === 'pause' || kind === 'final';
    const mustEnd = ({ request, run, isInNodes }: HostedRun): boolean => {
      if (isOverdue && (isInNodes || kind !== 'swap')) return true;
      if (sparesTimers && request.hasNoSource) return false;
      return run.waitsFor('outage') || (sendsAreHeldUp && (!isInNodes || run.waitsFor('confirms')));
    };
    const runs = [...this.started];
    const endsAll = runs.every((hosted) => hosted.fate || mustEnd(hosted));
    const ending = runs.filter((hosted) => mustEnd(hosted) && (endsAll || hosted.run.waitsFor('outage')));
    if (fate === 'hand-back' && (isOverdue || ending.length > 0))
      this.refusal = { reason, includesCommands: isOverdue };
    // Those that wait for their turn at a sink wait for the same outage.
    if (ending.length > 0) ending.push(...runs.filter(({ run }) => run.turn?.isWaiting));
    for (const hosted of ending) hosted.interrupt(reason, fate);
    if (!endsAll || runs.length === 0) return;
    const { sends } = this;
    this.sends = newController();
    sends.abort(new HandBackError(reason));
  }
}

function newController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}
