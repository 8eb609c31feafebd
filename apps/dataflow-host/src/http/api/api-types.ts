/**
 * The inspection API. This file imports nothing, so that the console can share it.
 *
 *   GET  /api/overview                            Overview
 *   GET  /api/pipelines/{id}                      PipelineView
 *   GET  /api/pipelines/{id}/runs                 RunView[], newest first
 *   GET  /api/pipelines/{id}/errors               ErrorView[], newest first
 *   GET  /api/pipelines/{id}/set-aside?limit=100  SetAsideView[], oldest first
 *   POST /api/pipelines/{id}/set-aside/replay     ReplayRequest → ReplayResult
 *   POST /api/pipelines/{id}/pause                PipelineView
 *   POST /api/pipelines/{id}/resume               PipelineView
 *   POST /api/pipelines/{id}/trial                TrialRequest → TrialResult
 *   GET  /api/openapi.json                        this API as an OpenAPI document
 *
 * `{id}` is a pipeline's `id` or, where that is unique, its name or rtId.
 *
 * A host that has a token wants `Authorization: Bearer <token>` on every route, and answers 401 without it.
 * One that listens beyond loopback and has no token answers 403. Requests from another origin's page get
 * 403; the browser sets the headers that tell, so a page only has to use relative URLs. A body is sent as
 * `application/json`. Every failure has an `ApiError` as its body.
 */

export interface ApiError {
  readonly statusCode: number;
  readonly message: string;
}

/** A document as JSON text, which keeps number text. Secrets in it are masked. */
export interface DocumentText {
  readonly text: string;
  /** Only the start of the text is given, so it is no valid JSON. */
  readonly isTruncated: boolean;
}

export interface Overview {
  readonly host: HostView;
  readonly dataflows: readonly DataflowView[];
}

export interface HostView {
  readonly version: string;
  /** The name of the machine or pod. */
  readonly replica: string;
  /** ISO 8601, as all times here. Counters start from zero then. */
  readonly startedAt: string;
  /** When the figures were read; rates come from the difference between two answers. */
  readonly time: string;
  /** Absent when the host is ready. */
  readonly whyNotReady?: string;
  readonly broker: {
    readonly kind: 'rabbitmq' | 'in-process';
    readonly state: 'connected' | 'connecting' | 'blocked' | 'closed';
    readonly reason?: string;
  };
}

export interface DataflowView {
  readonly tenantId: string;
  readonly rtId: string;
  readonly name: string;
  readonly pipelines: readonly PipelineView[];
  readonly edges: readonly EdgeView[];
}

/** Sends are known only of pipelines that run here. No edge is listed twice. */
export interface EdgeView {
  readonly kind: 'event' | 'broadcast' | 'command' | 'error';
  /** A pipeline's `id`, as is `to`. */
  readonly from: string;
  readonly to: string;
}

/** `outage`: a source or a destination is down and is tried again. `paused`: someone asked for it. */
export type PipelineState = 'starting' | 'running' | 'standing-by' | 'outage' | 'paused' | 'failed';

export interface PipelineView {
  /** Unique in the host and safe in a URL. */
  readonly id: string;
  readonly rtId: string;
  readonly name: string;
  readonly placement: 'here' | 'elsewhere' | 'disabled';
  /** This replica's figures. Present if the pipeline runs here. */
  readonly replica?: ReplicaFigures;
  /** The broker's figures, across all replicas. Absent while they cannot be had. */
  readonly broker?: BrokerFigures;
}

export interface ReplicaFigures {
  readonly state: PipelineState;
  readonly reason?: string;
  readonly records: RecordCounts;
  readonly runs: { readonly succeeded: number; readonly failed: number; readonly unfinished: number };
  /** Of whole runs, the wait for confirms included. Absent before the first. */
  readonly latency?: Latency;
  readonly triggers: readonly NodeView[];
  readonly nodes: readonly NodeView[];
}

export interface BrokerFigures {
  readonly consumers: number;
  /** Events that wait for the pipeline. */
  readonly backlog: number;
  readonly setAside: number;
}

/** Input is the sum of the other three. */
export interface RecordCounts {
  readonly input: number;
  readonly output: number;
  readonly error: number;
  readonly discarded: number;
}

/** Since the start. The percentiles are estimates from a histogram. */
export interface Latency {
  readonly samples: number;
  readonly meanMs: number;
  readonly p50Ms: number;
  readonly p99Ms: number;
}

export interface NodeName {
  /** The node's position, such as `2.1` for the first node within the second, or `trigger 1`. */
  readonly id: string;
  readonly type: string;
  readonly description?: string;
}

export interface NodeView extends NodeName {
  /** Most triggers count nothing; what they bring is the pipeline's input. */
  readonly counts: RecordCounts;
  /** From a sample of the runs. Absent for triggers, and before the first sample. */
  readonly latency?: Latency;
  /** Why the node's source or destination cannot be reached, while that is so. */
  readonly outage?: string;
  readonly children: readonly NodeView[];
}

export interface RunView {
  readonly id: string;
  readonly startedAt: string;
  readonly durationMs: number;
  readonly outcome: 'succeeded' | 'failed';
  readonly records: RecordCounts;
  readonly traceId?: string;
  readonly error?: string;
}

/** A record that a node rejected, or the input of a run that failed. */
export interface ErrorView {
  /** Counts up within the pipeline. */
  readonly sequence: number;
  readonly time: string;
  readonly runId: string;
  readonly code: string;
  readonly message: string;
  readonly node?: NodeName;
  readonly file?: string;
  readonly line?: number;
  readonly record: DocumentText;
  /** Where the record went. One that was set aside can be replayed from the set-aside list. */
  readonly fate: 'error-pipeline' | 'set-aside' | 'caller';
}

export interface SetAsideView {
  readonly id: string;
  /** `run` is the input of a failed run that no message started; `records` is a batch of error records. */
  readonly kind: 'event' | 'command' | 'execute' | 'tick' | 'skipped' | 'run' | 'records';
  /** The queue or file that holds it. */
  readonly place: string;
  readonly reason: string;
  readonly time?: string;
  /** For an unreadable message this is its raw body, which need not be JSON. */
  readonly value: DocumentText;
}

/** Either `ids` or `all: true`. */
export interface ReplayRequest {
  readonly ids?: readonly string[];
  readonly all?: boolean;
}

export interface ReplayResult {
  readonly replayed: number;
}

export interface TrialRequest {
  /** JSON text. Text that is no JSON gets a 400 that names the place. */
  readonly input: string;
}

/** A trial that a node failed is still a 200, with `error`. */
export interface TrialResult {
  /** In the order in which the nodes ended: inner ones, once per round, before the node that holds them. */
  readonly steps: readonly TrialStep[];
  /** Steps of inner nodes that were left out to bound the answer. */
  readonly omittedSteps: number;
  /** Absent if the run failed. */
  readonly output?: DocumentText;
  readonly error?: string;
  readonly rejected: readonly TrialRejection[];
  readonly durationMs: number;
}

export interface TrialStep {
  readonly node: NodeName;
  /** The document after the node. */
  readonly document: DocumentText;
  readonly durationMs: number;
  readonly error?: string;
}

export type TrialRejection = Pick<ErrorView, 'code' | 'message' | 'node' | 'record'>;
