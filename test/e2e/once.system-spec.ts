import { appendFileSync } from 'node:fs';
import { newVhost, PROJECT_ROOT, run, runCli, startHost, startPostgres, waitFor } from '../support';
import { serve } from '../support/web-server';
import { onEvent, send, writeDataflow } from './dataflow-files';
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
