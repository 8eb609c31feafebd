import type { Bus, EndpointOptions } from '@dataflow-host/masstransit';
import type { Lease, StateStore } from '../../contract/coordination';
import type { Ordering } from '../../contract/transport';
import type { Routes } from '../wire/routes';

/** What the parts of one ordered subscription share. */
export interface OrderedPipeline {
  readonly bus: Bus;
  readonly routes: Routes;
  /** The event queue's handlers and topology. */
  readonly endpoint: EndpointOptions;
  /** Absent while the events of an earlier `orderBy` are worked off. */
  readonly ordering?: Ordering;
  readonly concurrency: number;
  /** How long a message may stay unacknowledged. */
  readonly longestWaitMs: number;
  readonly handled: RecentIds;
  /** The handlers under way, in all partitions. */
  running: number;
  lease(name: string, work: (held: AbortSignal) => Promise<void>): Lease;
  state(name: string): StateStore;
}

const GENERATION = 10_000;

/** Remembers at least the last 10,000 ids, and at most twice as many. */
export class RecentIds {
  private newer = new Set<string>();
  private older = new Set<string>();

  has(id: string): boolean {
    return this.newer.has(id) || this.older.has(id);
  }

  add(id: string): void {
    if (this.newer.add(id).size < GENERATION) return;
    this.older = this.newer;
    this.newer = new Set();
  }
}
