export interface PipelineAddress {
  readonly tenantId: string;
  readonly dataFlowRtId: string;
  readonly pipelineRtId: string;
}

/** The content of an event or a command. */
export interface PipelineMessage {
  /** JSON text. The hub never parses it. */
  readonly value: string | null;
  /** Only within one process: what `value` is the text of. Whoever takes it saves writing and reading that text. */
  readonly document?: unknown;
  readonly senderRtId: string;
  /** ISO 8601, handed on unchanged. */
  readonly transactionStarted: string;
  readonly externalReceived: string | null;
  /** How many pipeline-to-pipeline sends led here, this one included; 0 when the sender does not count. */
  readonly hops: number;
  /** The pipelines that wait for this message's outcome. Only known within one process. */
  readonly awaitedBy?: readonly string[];
  /** W3C trace context, `MT-Activity-Id` on the wire. */
  readonly traceParent?: string;
  /** W3C `tracestate`. MassTransit has no header for it, so only other hosts read it. */
  readonly traceState?: string;
  /** Of the run that sent it, for a pipeline that finds none of its own. */
  readonly businessKey?: string;
}

export interface IncomingMessage extends PipelineMessage {
  /** The same when the message is delivered again. */
  readonly messageId: string;
  /** Counts from 1, and rises with each redelivery after a delay. */
  readonly attempt?: number;
  /** Someone has replayed the message, and this is its first delivery since. */
  readonly isReplay?: boolean;
}

/**
 * `message` with a document that is known to be within the size limit. Its text is written only if someone asks
 * for `value`. A copy or a stored form of the message has that text, and not the document.
 */
export function withDocument<Document>(
  message: PipelineMessage,
  document: Document,
  write: (document: Document) => string,
): PipelineMessage {
  return Object.defineProperties(
    { ...message },
    { document: { value: document }, write: { value: write }, value: TEXT },
  );
}

/** One for all messages: V8 puts an accessor in the old generation, and a closure would take its document along. */
const TEXT = {
  enumerable: true,
  get(this: { document: unknown; write(document: unknown): string }): string {
    return this.write(this.document);
  },
};

export type CommandReply =
  | { readonly success: true; readonly result: string | null }
  | {
      readonly success: false;
      readonly errorMessage: string;
      /** OctoMesh's reply has no place for it, so it reaches only a caller in the same process. */
      readonly errorCode?: string;
      /** Waiting cannot mend the failure. A .NET adapter says neither this nor the next. */
      readonly isFinal?: boolean;
      /** The run has changed nothing beyond its document. */
      readonly hasDoneNothing?: boolean;
    };

export interface ExecuteRequest {
  /** JSON text. */
  readonly input: string | null;
  readonly isDryRun: boolean;
  readonly traceParent?: string;
}

export type ExecuteReply =
  | { readonly started: true; readonly executionId: string; readonly startTime: string }
  | { readonly started: false; readonly errorMessage: string };
