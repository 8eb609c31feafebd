import type { Poll, Replica, ReplicaGroup } from '@dataflow-host/event-hub';
import type { ControllerStatus, HubCall, ResourceUse } from '@dataflow-host/octomesh';
import type { Deployment, DeploymentOutcome } from '../deployment/deployer';
import type { PipelineCondition } from '../reporting/status-lines';

/** How often the replica that holds the controller's connection announces itself while nothing happens. */
export const ANNOUNCE_EVERY_MS = 2000;
/** For questions that are answered from memory. */
export const ANSWER_MS = 2000;

export interface Announcement {
  /** Of the newest deployment. A replica that has another one fetches this. */
  readonly version?: string;
  readonly controller: ControllerStatus;
  readonly replicas: number;
  /** Changes whenever the tenant's data model may have. */
  readonly modelVersion: string;
}

export interface Progress {
  readonly version?: string;
  readonly outcome?: DeploymentOutcome;
  readonly isStopping: boolean;
}

/**
 * What the replicas of an adapter ask each other. The controller keeps one connection for an adapter, so one
 * replica holds it: the holder.
 */
export interface AdapterTopics {
  /** From the holder to all. */
  announce(announcement: Announcement, holder: Replica): Progress;
  inspect(body: null): { readonly use: ResourceUse; readonly pipelines: readonly PipelineCondition[] };
  unfinishedExecutions(body: null): string[];

  /** From a replica that has just connected, so that it need not wait for the next announcement. */
  hello(body: null): void;
  /** Fetched and never pushed, so that an old message that is sent again cannot deploy anything. */
  deployment(body: null): Deployment | undefined;
  /** To the holder, which answers how many of the calls are dealt with. */
  relay(calls: HubCall[], from: Replica): Promise<number>;
}

/** How many replicas have not answered. While the broker cannot count them, those that were there lately. */
export function missingFrom({ unanswered, silent }: Poll<unknown>): number {
  return unanswered ?? silent.length;
}

export type AdapterGroup = ReplicaGroup<AdapterTopics>;
