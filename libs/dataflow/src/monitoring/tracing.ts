import type { NodeVisit, Run } from '@dataflow-host/pipeline';
import type { DataflowDefinition, PipelineDefinition } from '../definition/dataflow-definition';
import type { RunRequest } from '../trigger';

const TRACE_PARENT = /^(?!ff)[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;
/** Printable ASCII, and no longer than the 32 members that W3C allows can be. */
const TRACE_STATE = /^[\t -~]{1,16448}$/;

export interface TracedRun {
  readonly dataflow: DataflowDefinition;
  readonly pipeline: PipelineDefinition;
  readonly request: RunRequest;
  readonly traceParent: string | undefined;
}

export interface RunSpan {
  /** What the run's messages carry on. */
  readonly traceParent: string;
  /** Absent if the trace is not sampled. */
  readonly observer?: (visit: NodeVisit) => void;
  end(run: Run, failure: unknown, businessKey: string | undefined): void;
}

/** Without `beginSpan`, runs pass on the trace context that they were given and do no more. */
export const tracing: { beginSpan?: (run: TracedRun) => RunSpan } = {};

/** W3C trace context says to ignore a header that is malformed. */
export function validTraceParent(text: string | undefined): string | undefined {
  return text !== undefined && TRACE_PARENT.test(text) ? text : undefined;
}

/** Other vendors' state. It goes on unchanged, and only with the parent that it came with. */
export function traceStateOf(request: RunRequest): string | undefined {
  const { traceParent, traceState } = request.message ?? request;
  return traceState && validTraceParent(traceParent) && TRACE_STATE.test(traceState) ? traceState : undefined;
}

export function traceIdsOf(traceParent: string | undefined): { traceId?: string; spanId?: string } {
  const [, traceId, spanId] = traceParent?.split('-') ?? [];
  return { traceId, spanId };
}
