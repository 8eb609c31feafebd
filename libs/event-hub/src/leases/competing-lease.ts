import { ignore, messageOf, pause } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { Lease } from '../contract/coordination';

export interface Claim {
  /** Aborts when the claim can no longer be trusted. */
  readonly lost?: AbortSignal;
  release(): Promise<void> | void;
}

/** Waits for the claim, calling `standBy` while another has it. Rejects only when there is no point in waiting on. */
export type Acquire = (closed: AbortSignal, standBy: () => void) => Promise<Claim>;

const PAUSE_AFTER_FAILURE_MS = 1000;
const logger = new Logger('EventHub');

/** The life of a lease on any hub: win it, work until it is lost, let go, compete again. */
export class CompetingLease implements Lease {
  state: Lease['state'] = 'starting';
  private readonly closed = new AbortController();
  private readonly ended: Promise<void>;

  constructor(
    private readonly name: string,
    acquire: Acquire,
    private readonly work: (held: AbortSignal) => Promise<void>,
  ) {
    this.ended = this.compete(acquire);
  }

  close(): Promise<void> {
    this.closed.abort();
    return this.ended;
  }

  private async compete(acquire: Acquire): Promise<void> {
    const { signal } = this.closed;
    while (!signal.aborted) {
      const claim = await acquire(signal, () => (this.state = 'standing-by')).catch(ignore);
      if (!claim) break;
      const failed = await this.hold(AbortSignal.any(claim.lost ? [signal, claim.lost] : [signal]));
      this.state = 'starting';
      await claim.release();
      if (failed) await pause(PAUSE_AFTER_FAILURE_MS, signal);
    }
    this.state = 'closed';
  }

  private async hold(held: AbortSignal): Promise<boolean> {
    if (held.aborted) return false;
    this.state = 'held';
    const over = new Promise((resolve) => held.addEventListener('abort', resolve));
    void over.then(() => this.state === 'held' && (this.state = 'starting'));
    try {
      await this.work(held);
      // Work that has finished keeps the lease, or another replica would do it again.
      await over;
      return false;
    } catch (error) {
      if (held.aborted) return false;
      logger.error(`The work under lease ${this.name} failed and starts again: ${messageOf(error)}`);
      return true;
    }
  }
}
