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
  read(): Promise<string | undefined>;
  /** Resolves once the text is durable. After a crash, `read` gives the old text or the new one. */
  write(text: string): Promise<void>;
}
