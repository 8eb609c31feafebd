// What an adapter and OctoMesh's communication controller say to each other. Times are ISO 8601 in UTC.

export const ADAPTER_TYPE = 'System.Communication/Adapter';
export const PIPELINE_TYPE = 'System.Communication/Pipeline';

export interface EntityId {
  readonly ckTypeId: string;
  readonly rtId: string;
}

/** All that is deployed to an adapter. It holds secrets in clear text. */
export interface AdapterConfiguration {
  /** Free text from the adapter entity. */
  readonly adapterConfiguration?: string | null;
  readonly pipelines: readonly DeployedPipeline[];
}

export interface DeployedPipeline {
  readonly dataFlowRtId: string;
  readonly pipelineRtEntityId: EntityId;
  readonly isDebuggingEnabled: boolean;
  /** The pipeline's YAML. */
  readonly nodeConfiguration: string | null;
  readonly configurations?: readonly NamedConfiguration[] | null;
}

export interface NamedConfiguration {
  readonly configurationName: string;
  /** The whole entity as JSON. */
  readonly configurationValue: string;
}

export interface NodeDescriptor {
  readonly nodeName: string;
  readonly version: number;
  readonly category: 'Trigger' | 'Extract' | 'Transform' | 'Load' | 'Control' | 'Buffering' | 'Other';
  readonly isTrigger: boolean;
  readonly supportsChildren: boolean;
  readonly configurationSchemaJson: string;
  /** The trigger works only while the process runs, so the adapter must not be put to sleep. */
  readonly requiresRunningProcess: boolean;
}

export enum ErrorCategory {
  Uncategorized,
  Initialization,
  Deserialization,
  Trigger,
}

export interface DeploymentError {
  readonly errorCategory: ErrorCategory;
  readonly errorMessage: string;
  readonly dataFlowRtId?: string;
  readonly pipelineRtEntityId?: EntityId;
}

/** The controller takes every pipeline that no error names for deployed. */
export interface DeploymentResult {
  readonly isSuccess: boolean;
  readonly errorMessages: readonly DeploymentError[];
}

export enum TriggerType {
  Manual,
  Scheduled,
  Event,
  Startup,
}

export enum ExecutionStatus {
  Running,
  Completed,
  Failed,
  Interrupted,
  Cancelled,
}

export enum FailureKind {
  Failed,
  /** A write may have taken effect. */
  OutcomeUnknown,
}

export interface ExecutionStart {
  readonly executionId: string;
  readonly pipelineRtEntityId: EntityId;
  readonly triggerType: TriggerType;
  readonly startedAt: string;
}

export interface ExecutionEnd {
  readonly executionId: string;
  readonly status: ExecutionStatus;
  readonly completedAt: string;
  /** A whole number. */
  readonly durationMs: number;
  readonly errorMessage?: string;
  readonly outputData?: string;
  readonly failureKind?: FailureKind;
}

export enum Severity {
  Debug,
  Information,
  Warning,
  Error,
}

export interface DebugMessage {
  readonly severity: Severity;
  readonly nodeId: string;
  readonly nodePath: string;
  readonly message: string;
  readonly dateTime: string;
  readonly exceptionMessage?: string;
}

/** One visit to a node. The controller builds the tree from the slashes in `nodeId`. */
export interface DebugPoint {
  readonly nodeId: string;
  readonly nodePath: string;
  readonly sequenceNumber: number;
  readonly description?: string;
  /** JSON text, as are `output` and `dryRunIntent`. */
  readonly input?: string;
  readonly output?: string;
  readonly messages?: readonly DebugMessage[];
  readonly dryRunIntent?: string;
  readonly dryRunNodeTypeName?: string;
  readonly redactedPaths?: readonly string[];
}

/** All but `cpuPercent` are whole numbers. */
export interface ResourceUse {
  /** From 0 to 100, across all cores. */
  readonly cpuPercent: number;
  readonly workingSetBytes: number;
  readonly gcHeapBytes: number;
  readonly threadCount: number;
}

export interface StatusLine {
  readonly pipelineRtEntityId: EntityId;
  readonly message: string;
  readonly isError: boolean;
  readonly timestampUtc: string;
}

/** The methods of the controller's adapter hub. */
export interface AdapterHub {
  RegisterAdapterWithSchemaAsync(
    adapter: EntityId,
    nodes: readonly NodeDescriptor[],
    pipelineSchema: string,
  ): AdapterConfiguration;
  UnRegisterAdapterAsync(adapter: EntityId): void;
  SendDeploymentUpdateResultAsync(adapter: EntityId, result: DeploymentResult): void;
  ReportExecutionStartAsync(start: ExecutionStart): void;
  ReportExecutionEndAsync(end: ExecutionEnd): void;
  GetInterruptedExecutionIdsAsync(): string[];
  ReportInterruptedExecutionResultAsync(end: ExecutionEnd): void;
  FailOrphanedExecutionsAsync(startedBefore: string): number;
  SendDebugDataAsync(pipeline: EntityId, executionId: string, point: DebugPoint): void;
  ReportAdapterMetricsAsync(sample: ResourceUse & { adapterRtEntityId: EntityId; timestamp: string }): void;
  ReportPipelineStatusAsync(line: StatusLine): void;
  EnsurePipelineWorkloadRunningAsync(pipeline: EntityId): void;
}

/** A call as data, so that it can wait in a queue or travel between replicas. */
export type HubCall<Method extends keyof AdapterHub = keyof AdapterHub> = {
  [Each in Method]: readonly [Each, ...Parameters<AdapterHub[Each]>];
}[Method];
