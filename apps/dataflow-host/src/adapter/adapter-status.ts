import type { ControllerStatus } from '@dataflow-host/octomesh';

/** What health and metrics say of a host that is an OctoMesh adapter. Other hosts do not provide it. */
export abstract class AdapterStatus {
  /** Of the adapter as a whole, whichever replica holds the connection. */
  abstract readonly status: ControllerStatus;
  abstract readonly holdsConnection: boolean;
  /** Why the adapter is offline, and what of the last deployment does not run in this replica. */
  abstract readonly problems: readonly string[];
  /** By pipeline, the runs of this replica that are not in Studio's history. */
  abstract readonly runsLeftOut: ReadonlyMap<string, number>;
}
