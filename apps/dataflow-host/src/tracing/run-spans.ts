import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@dataflow-host/common';
import {
  describeFailure,
  type RunSpan,
  type TracedRun,
  traceStateOf,
  tracing,
} from '@dataflow-host/dataflow';
import { type NodeVisit } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import {
  createTraceState,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import { parseTraceParent, setGlobalErrorHandler } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  defaultResource,
  detectResources,
  envDetector,
  hostDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { name, version } from '../../../../package.json';

/** A collector that is down must not use up the time that a shutdown has. */
const LAST_EXPORT_MS = 2000;

/** Sends a span for each run and for each of its top-level nodes. Gives the way to send the last ones. */
export function traceRuns(protocol: string): () => Promise<void> {
  const warn = (error: unknown): void =>
    new Logger('Tracing').warn(`Spans were not exported: ${messageOf(error)}`);
  setGlobalErrorHandler(warn);
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': name, 'service.version': version }))
      .merge(detectResources({ detectors: [hostDetector, envDetector] })),
    spanProcessors: [
      new BatchSpanProcessor(protocol === 'http/json' ? new JsonExporter() : new ProtobufExporter()),
    ],
  });
  const tracer = provider.getTracer(name, version);
  tracing.beginSpan = (run) => beginSpan(tracer, run);
  return () =>
    Promise.race([provider.shutdown().catch(warn), sleep(LAST_EXPORT_MS, undefined, { ref: false })]);
}

function beginSpan(tracer: Tracer, { dataflow, pipeline, request, traceParent }: TracedRun): RunSpan {
  const parent = traceParent && parseTraceParent(traceParent);
  const attributes = {
    'dataflow.tenant': dataflow.tenantId,
    'dataflow.name': dataflow.name,
    'dataflow.pipeline.name': pipeline.name,
    'dataflow.pipeline.id': pipeline.address.pipelineRtId,
    'messaging.message.id': request.message?.messageId,
  };

  // Whole milliseconds, the SDK's default, would let a run start after its first node.
  const clockOffset = Date.now() - performance.now();
  const now = (): number => clockOffset + performance.now();
  const span = tracer.startSpan(
    `run ${pipeline.name}`,
    { kind: spanKindOf(request), attributes, startTime: now() },
    parent
      ? trace.setSpanContext(ROOT_CONTEXT, {
          ...parent,
          traceState: createTraceState(traceStateOf(request)),
          isRemote: true,
        })
      : ROOT_CONTEXT,
  );
  const within = trace.setSpan(ROOT_CONTEXT, span);
  const observer = ({ node, milliseconds, error }: NodeVisit): void => {
    // A span for each round of a loop would bury the trace.
    if (node.id.includes('.')) return;
    const endTime = now();
    const options = { startTime: endTime - milliseconds, attributes: { 'dataflow.node.id': node.id } };
    end(tracer.startSpan(node.label, options, within), error, endTime);
  };
  const { traceId, spanId, traceFlags } = span.spanContext();
  return {
    traceParent: `00-${traceId}-${spanId}-0${traceFlags & 1}`,
    observer: span.isRecording() ? observer : undefined,
    end(run, failure, businessKey) {
      if (span.isRecording())
        span.setAttributes({ 'dataflow.run.id': run.id, 'dataflow.business_key': businessKey });
      end(span, failure, now());
    },
  };
}

function spanKindOf({ onFailure, message }: TracedRun['request']): SpanKind {
  if (onFailure === 'caller') return SpanKind.SERVER;
  return message ? SpanKind.CONSUMER : SpanKind.INTERNAL;
}

function end(span: Span, failure: unknown, time: number): void {
  if (failure) span.setStatus({ code: SpanStatusCode.ERROR, message: describeFailure(failure) });
  span.end(time);
}
