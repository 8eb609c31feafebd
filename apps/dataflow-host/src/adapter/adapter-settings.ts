import { type EntityId, type IdentityOptions, PIPELINE_TYPE } from '@dataflow-host/octomesh';

/** How the host acts as an OctoMesh adapter. */
export interface AdapterSettings {
  readonly controllerUrl: string;
  readonly adapter: EntityId;
  /** Without it, the controller gets no token. */
  readonly identity?: IdentityOptions;
  /** Encrypts what the replicas tell each other. */
  readonly replicaSecret?: string;
  /** How many successful runs of one pipeline go into Studio's history. */
  readonly reportsPerMinute: number;
  readonly sampleSeconds: number;
}

export const ADAPTER_SETTINGS = Symbol('AdapterSettings');

export const pipelineId = (rtId: string): EntityId => ({ ckTypeId: PIPELINE_TYPE, rtId });
