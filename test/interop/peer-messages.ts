/** Older adapters send and receive events in the topic style, newer ones in the queue style. */
export type EventStyle = 'topic' | 'queue';
export type Endpoint = EventStyle | 'command' | 'execute' | 'tick';

export interface PeerOptions {
  url: string;
  /** Null makes the peer a plain MassTransit service, whose names have no prefix. */
  instancePrefix?: string | null;
  tenantId?: string;
  dataFlowRtId?: string;
  /** The waits before a handler that threw runs again. The default is an adapter's: 1, 5 and 15 seconds. */
  retryMs?: number[];
  /** Listens to MassTransit's activities, which makes it send and honour `MT-Activity-Id`. */
  trace?: boolean;
}

export interface SendOptions {
  /** The rtId of the sending pipeline. */
  from?: string;
  transactionStarted?: string;
  externalReceived?: string;
  /** The trace to continue, if the peer was started with `trace`. */
  traceParent?: string;
}

export interface Received {
  kind: Endpoint | 'order' | 'quote' | 'fault';
  pipeline: string | null;
  /** The contract, as .NET understood it. */
  message: Record<string, any>;
  traceId: string | null;
  /** The ids of the envelope, and its header `Tenant`. */
  ids: Record<'conversationId' | 'correlationId' | 'initiatorId' | 'tenant', string | null>;
}

export interface CommandResponse {
  success: boolean;
  result: string | null;
  errorMessage: string | null;
}

export interface Execution {
  input?: string | null;
  isDryRun?: boolean;
  caller?: {
    subjectId: string;
    tenantId: string;
    email: string;
    name: string;
    roles: string[];
    trustLevel: number;
  };
  callerAccessToken?: string;
}

export interface ExecuteResponse {
  isSuccessStartingExecution: boolean;
  errorMessage: string | null;
  pipelineExecutionId: string | null;
  executionStartTime: string | null;
}

export interface LoadPlan {
  to: string;
  kind: EventStyle | 'command';
  /** The text of a JSON object. */
  value: string;
  inFlight: number;
  /** Without a count the load goes on until `stopLoad`. */
  count?: number;
  /** Sets `n` in each value, from 1. */
  numbered?: boolean;
  /** How long each lane rests after a message. */
  pauseMs?: number;
  timeoutSeconds?: number;
}

export interface LoadResult {
  /** Failures included. */
  sent: number;
  /** How many results had a `handled` property. */
  handled: number;
  failures: { n: number; message: string }[];
}
