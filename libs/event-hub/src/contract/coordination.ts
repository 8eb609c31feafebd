import type { PipelineAddress } from './messages';

/**
 * A claim on work that one replica does at a time. The work starts whenever the lease is won, and its
 * signal aborts when the lease is lost or released.
 */
export interface Lease {
  readonly state: 'starting' | 'held' | 'standing-by' | 'closed';
  /** Aborts the work's signal, waits for the work to end, then lets another replica take over. */
  close(): Promise<void>;
}

/** One durable text. Only the holder of the matching lease may use it. */
export interface StateStore {
  /** Where an operator finds it, such as "the file /var/…". */
  readonly place: string;
  read(): Promise<string | undefined>;
  /** Resolves once the text is durable. After a crash, `read` gives the old text or the new one. */
  write(text: string): Promise<void>;
  /** Another text of the same pipeline under the same lease, for state that outgrows one message. */
  sibling(name: string): StateStore;
}

/** Decides which replica does the work that only one may do, and keeps what that work remembers. */
export interface Coordination {
  /** Competes for work that one replica does at a time. `name` is unique within the pipeline. */
  lease(pipeline: PipelineAddress, name: string, work: (held: AbortSignal) => Promise<void>): Lease;

  /** What the holder of the lease of the same name remembers; it outlives every replica. */
  state(pipeline: PipelineAddress, name: string): StateStore;

  /** Aborts the work of all leases, without waiting for it to end. */
  close(): Promise<void>;
}
