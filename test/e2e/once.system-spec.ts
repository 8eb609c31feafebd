import { appendFileSync } from 'node:fs';
import {
  eventually,
  newVhost,
  PROJECT_ROOT,
  run,
  runCli,
  startHost,
  startPostgres,
  tempFolder,
  waitFor,
} from '../support';
import { serve } from '../support/web-server';
import { call, onEvent, send, writeDataflow } from './dataflow-files';
import { onHttp, post } from './http-support';

it('books no order twice when its host is killed, and leaves to a person only the one in doubt', async () => {
  const [postgres, broker] = await Promise.all([startPostgres(), newVhost()]);
  let isWell = false;
  const booked = [];
  const erp = await serve(({ body }) => {
    if (!isWell && body === '"refused"') return [503, '', { 'retry-after': '60' }];
    booked.push(JSON.parse(body));
    return (isWell || body !== '"unanswered"') && [201];
  });
  const book = { type: 'ToWebhook@1', uri: erp.url, path: '$.id' };
  const file = writeDataflow(
    {
      A: [onHttp('/orders'), send('B', { path: '$.body' })],
      B: [onEvent, { type: 'Once@1', keyPath: '$.id', transformations: [book] }],
    },
    undefined,
    { db: { url: postgres.url } },
  );
  appendFileSync(file, 'store: db\n');
  const env = { DATAFLOW_BROKER_URL: broker };
  const states = async () =>
    Object.fromEntries(await postgres.sql('SELECT key, value::json FROM dataflow_keys_v1'));

  const first = await startHost(['run', file], env);
  for (const [i, id] of ['fine', 'unanswered', 'refused'].entries()) {
    await post(first, '/test/orders', { id });
    await waitFor(() => erp.requests.length > i);
  }
  await waitFor(async () => {
    const { fine, refused } = await states();
    return fine === 'done' && refused === 'waiting';
  });
  expect(await first.status('/health')).toBe(503);
  await first.kill('SIGKILL');

  isWell = true;
  const second = await startHost(['run', file], env);
  await post(second, '/test/orders', { id: 'fine' });
  await second.waitFor(async () => (await states()).refused === 'done', { timeoutMs: 40_000 });
  await second.waitFor(async () =>
    (await runCli(['errors', 'list', file], { env })).stdout.includes("key 'unanswered' is unknown"),
  );
  expect(booked).toEqual(['fine', 'unanswered', 'refused']);

  await runCli(['errors', 'replay', file], { env });
  await second.waitFor(async () => (await states()).unanswered === 'done');
  expect(booked).toHaveLength(4);
}, 120_000);

it('sets aside an unknown outcome whoever else is told, so that a replay can settle it', async () => {
  let isWell = false;
  const erp = await serve(({ body }) => {
    if (isWell) return [201];
    return body === '"refused"' ? [422] : 'hang up';
  });
  const alerts = await serve();
  const book = { type: 'ToWebhook@1', uri: erp.url, path: '$.id' };
  const once = (node) => ({ type: 'Once@1', keyPath: '$.id', transformations: [node] });
  const body = { path: '$.body' };
  const file = writeDataflow({
    A: [onHttp('/event'), send('B', body)],
    B: { errorPipeline: 'E', nodes: [onEvent, once(book)] },
    C: [onHttp('/caller'), { ...once({ ...book, path: '$.body.id' }), keyPath: '$.body.id' }],
    D: [onHttp('/records'), send('R', body)],
    R: { errorPipeline: 'E', nodes: [onEvent, { type: 'ProcessRecords@1', transformations: [once(book)] }] },
    F: [onHttp('/call'), send('G', body)],
    G: { errorPipeline: 'E', nodes: [onEvent, once(call('H'))] },
    H: [onEvent, book],
    E: [onEvent, { type: 'ToWebhook@1', uri: alerts.url, path: '$.records[0].error.code' }],
  });
  const env = { DATAFLOW_STATE_DIR: tempFolder() };
  const host = await startHost(['run', file], env);
  await post(host, '/test/event', { id: 'event' });
  expect((await post(host, '/test/caller', { id: 'caller' })).status).toBe(500);
  await post(host, '/test/records', { records: [{ id: 'record' }] });
  await post(host, '/test/call', { id: 'call' });
  await post(host, '/test/call', { id: 'refused' });
  await waitFor(() => alerts.requests.length === 4);
  const codes = alerts.requests.map(({ body }) => JSON.parse(body));
  expect(codes.sort()).toEqual(['ONCE_UNKNOWN', 'ONCE_UNKNOWN', 'ONCE_UNKNOWN', 'TARGET_FAILED']);

  isWell = true;
  erp.requests.length = 0;
  await runCli(['errors', 'replay', file], { env });
  await eventually(() =>
    expect(erp.requests.map(({ body }) => JSON.parse(body)).sort()).toEqual([
      'call',
      'caller',
      'event',
      'record',
    ]),
  );
});

describe('the orders-erp example', () => {
  it('books each order once, in the order of its customer, and sets aside the one that the ERP refuses', async () => {
    const stdout = await run(process.execPath, ['examples/orders-erp/demo.mjs'], { cwd: PROJECT_ROOT });
    const bookedFor = (customer) =>
      [...stdout.matchAll(/order (\d) for (.*)/g)].flatMap(([, id, rest]) => (rest === customer ? [id] : []));
    expect(['north', 'south', 'west, payment in advance'].map(bookedFor)).toEqual([
      ['1', '3', '4'],
      ['2', '7'],
      ['6'],
    ]);
    expect(stdout.split('Set aside')[1].match(/Book .*/g)).toEqual([
      expect.stringMatching(/422.*There is no article M99/),
    ]);
  });

  it('passes its own tests', async () => {
    const { code, stdout } = await runCli(['test', 'examples/orders-erp']);
    expect([code, stdout]).toEqual([0, expect.stringContaining('5 passed, 0 failed')]);
  });
});
