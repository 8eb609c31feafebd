/** What waits in the state folder of this host for the broker. */
export interface OutboxStatistics {
  readonly messages: number;
  readonly bytes: number;
  readonly maxBytes: number;
  /** The age of the oldest message; 0 if there is none. */
  readonly oldestSeconds: number;
  /** Why sources are held back, or why messages do not leave although the broker is there. */
  readonly problem?: string;
}
