import type { EventStyle, HubOptions } from '@dataflow-host/event-hub';
import { DEFAULT_MAX_DEPTH } from '@dataflow-host/pipeline';
import type { LoadSettings } from './definition/dataflow-draft';

/** How the repository nodes reach OctoMesh's asset service, unless a configuration says otherwise. */
export interface RepositorySettings {
  readonly url?: string;
  /** The host's client at OctoMesh's identity service. Without it, requests carry no token. */
  readonly identity?: {
    readonly issuerUri: string;
    readonly clientId: string;
    readonly clientSecret: string;
    readonly additionalIssuers?: readonly string[];
  };
}

export interface HostSettings extends LoadSettings, HubOptions {
  /** DataFlow files, ImportRt files, and folders that hold them. Without any, the host waits for `deploy`. */
  readonly paths: readonly string[];
  /** Reload when the files change. */
  readonly watch: boolean;
  /** Sources read what they hold now, and no more. */
  readonly once: boolean;
  /** Start only the triggers of these types. */
  readonly triggerTypes?: readonly string[];
  /** For pipelines that do not say. */
  readonly events: EventStyle;
  /** The identity service whose tokens `FromHttpRequest@2` takes. */
  readonly authorityUrl?: string;
  readonly repository?: RepositorySettings;
  readonly concurrency: number;
  readonly maxDepth: number;
  readonly maxHops: number;
  readonly runTimeoutSeconds: number;
  /** How long a shutdown, a reload or a removal waits for runs before it hands their messages back. */
  readonly shutdownTimeoutSeconds: number;
}

export const HOST_SETTINGS = Symbol('HostSettings');

/** How long a command that is meant to end waits for something that is down. */
export const DEFAULT_OUTAGE_TIMEOUT_SECONDS = 60;

export const DEFAULT_SETTINGS = {
  paths: [],
  environment: process.env,
  tenantId: 'meshTest',
  stateDir: '.dataflow-state',
  watch: false,
  once: false,
  events: 'auto',
  concurrency: 64,
  /** RabbitMQ 4's own limit. */
  maxMessageBytes: 16 * 1024 * 1024,
  maxDepth: DEFAULT_MAX_DEPTH,
  maxHops: 64,
  /** Below RabbitMQ's consumer timeout of 30 minutes. */
  runTimeoutSeconds: 20 * 60,
  /** Below Kubernetes' grace period of 30 seconds. */
  shutdownTimeoutSeconds: 25,
} satisfies HostSettings;
