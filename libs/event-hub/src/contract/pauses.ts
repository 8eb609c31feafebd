import type { PipelineAddress } from './messages';

/** Remembers which pipelines are paused, for all replicas and through restarts. */
export interface PauseStore {
  /** No message tells a host of a change, so it has to look again now and then. */
  readonly needsPolling: boolean;
  /** Gives those of the pipelines that are paused. Rejects while the store cannot be reached. */
  read(pipelines: readonly PipelineAddress[]): Promise<Set<PipelineAddress>>;
  /** What `read` last gave on this machine, for the time while a store elsewhere cannot be reached. */
  readLastKnown?: PauseStore['read'];
  write(pipeline: PipelineAddress, isPaused: boolean): Promise<void>;
}
