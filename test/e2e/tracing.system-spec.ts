import { callOn, elsewhere, hosted, sendTo, writeDataFlow } from '../interop/data-flow';
import { rtId } from '../interop/names';
import { startPeer } from '../interop/peer';
import { freePort, type Host, LOOPBACK, newVhost, startHost } from '../support';
import { onEvent, send, toInt, writeDataflow } from './dataflow-files';
import { ask, onHttp, post, startRecorder, withConfigurations } from './http-support';

const TRACE_ID = '0af7651916cd43dd8448eb211c80319c';
const traceparent = `00-${TRACE_ID}-b7ad6b7169203331-01`;
const log = { type: 'Logger@1', message: 'passing' };

async function startCollector() {
  const recorder = await startRecorder();
  const batches = () => recorder.requests.flatMap(({ body }) => JSON.parse(body.toString()).resourceSpans);
  return {
    ...recorder,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: recorder.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' },
    batches,
    spans: () => batches().flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans)),
  };
}

const logged = async (host: Host) => JSON.parse(await host.waitForLog('passing'));

it('follows one trace from .NET through two pipelines and back to .NET', async () => {
  const [FIRST, SECOND, SERVICE, LAST] = [20, 21, 30, 31].map(rtId);
  const [url, collector] = await Promise.all([newVhost(), startCollector()]);
  const file = writeDataFlow([
    hosted(FIRST, [sendTo(SECOND)]),
    hosted(SECOND, [callOn(SERVICE), log, sendTo(LAST)]),
    ...[SERVICE, LAST].map(elsewhere),
  ]);
  const [host, peer] = await Promise.all([
    startHost(['run', file, '--broker', url], { ...collector.env, OTEL_SERVICE_NAME: 'turbines' }),
    startPeer({ url, trace: true }),
  ]);
  await Promise.all([peer.listen(SERVICE, ['command']), peer.listen(LAST, ['queue'])]);
  await peer.send('queue', FIRST, '{}', { traceParent: traceparent });
  await peer.waitForReceived(LAST);
  const line = await logged(host);
  await host.stop();

  expect(peer.received.map(({ traceId }) => traceId)).toEqual([TRACE_ID, TRACE_ID]);
  const spans = collector.spans();
  const [first, second] = ['run Hosted20', 'run Hosted21'].map((name) =>
    spans.find((span) => span.name === name),
  );
  expect(new Set(spans.map(({ traceId }) => traceId))).toEqual(new Set([TRACE_ID]));
  expect(second.parentSpanId).toBe(first.spanId);
  expect(spans.filter(({ parentSpanId }) => parentSpanId === second.spanId).map(({ name }) => name)).toEqual([
    'ToPipelineDataEvent@1',
    'Logger@1',
    'ToPipelineDataEvent@1',
  ]);
  expect(line).toMatchObject({
    pipeline: 'Hosted21',
    pipelineRtId: SECOND,
    traceId: TRACE_ID,
    spanId: second.spanId,
  });
  expect(second.attributes).toContainEqual({ key: 'dataflow.run.id', value: { stringValue: line.runId } });
  expect(collector.batches()[0].resource.attributes).toContainEqual({
    key: 'service.name',
    value: { stringValue: 'turbines' },
  });
});

it('marks a failed run without its secrets, and leaves out a trace that is not sampled', async () => {
  const collector = await startCollector();
  const file = withConfigurations(writeDataflow({ A: [onHttp('/in'), toInt('$.body')] }), {
    db: { password: 'hunter2' },
  });
  const host = await startHost(['run', file], collector.env);
  await post(host, '/test/in', 'hunter2', { traceparent: 'malformed' });
  await post(host, '/test/in', '1', { traceparent: traceparent.replace(/01$/, '00') });
  await host.stop();
  const status = { code: 2, message: expect.stringContaining('"***"') };
  expect(collector.spans()).toMatchObject([
    { name: 'ConvertDataType@1', status },
    { name: 'run A', status },
  ]);
});

it('sends protobuf unless told otherwise', async () => {
  const collector = await startRecorder();
  const host = await startHost(['run', writeDataflow({ A: [onHttp('/in')] })], {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
  });
  await post(host, '/test/in', {}, { traceparent });
  await host.stop();
  expect(collector.requests).toMatchObject([
    { url: '/v1/traces', headers: { 'content-type': 'application/x-protobuf' } },
  ]);
  expect(collector.requests[0].body.includes(Buffer.from(TRACE_ID, 'hex'))).toBe(true);
});

it('serves and stops in good order while the collector is down', async () => {
  const host = await startHost(['run', writeDataflow({ A: [onHttp('/in')] })], {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://${LOOPBACK}:${await freePort()}`,
  });
  expect([(await post(host, '/test/in')).status, (await host.stop()).code]).toEqual([200, 0]);
});

it('passes tracestate on through the broker and into spans, but not without its parent', async () => {
  const [collector, webhook] = await Promise.all([startCollector(), startRecorder()]);
  const file = writeDataflow({
    A: [onHttp('/in'), send('B')],
    B: [onEvent, { type: 'ToWebhook@1', uri: webhook.url }],
  });
  const host = await startHost(['run', file, '--broker', await newVhost()], collector.env);
  const tracestate = 'rojo=00f067aa0ba902b7,congo=t61rcWkgMzE';
  for (const [index, parent] of [traceparent, 'malformed'].entries()) {
    await post(host, '/test/in', {}, { traceparent: parent, tracestate });
    await host.waitFor(() => webhook.requests[index]);
  }
  await host.stop();
  expect(webhook.requests.map(({ headers }) => headers.tracestate)).toEqual([tracestate, undefined]);
  expect(collector.spans().find(({ name }) => name === 'run B').traceState).toBe(tracestate);
});

it('passes the trace context on when tracing is off', async () => {
  const [collector, webhook] = await Promise.all([startCollector(), startRecorder()]);
  const file = writeDataflow({
    A: [onHttp('/in'), send('B')],
    B: [onEvent, { type: 'ToWebhook@1', uri: webhook.url }, log],
  });
  const host = await startHost(['run', file], { ...collector.env, OTEL_SDK_DISABLED: 'true' });
  await post(host, '/test/in', {}, { traceparent });
  const [run] = (await ask(host, '/api/pipelines/B/runs')).json;
  expect(await logged(host)).toMatchObject({
    level: 'info',
    pipeline: 'B',
    runId: run.id,
    traceId: TRACE_ID,
  });
  await host.stop();
  expect([run.traceId, webhook.requests[0].headers.traceparent, collector.requests]).toEqual([
    TRACE_ID,
    traceparent,
    [],
  ]);
});
