import { call, onEvent, onPoll, send, toInt, writeDataflow } from './dataflow-files';
import { onPost, post } from '../faults/hosts';
import { startLedger } from '../faults/ledger';
import { eventually, newVhost, runCli, startHost, tempFolder, waitFor } from '../support';
import { serve } from '../support/web-server';

describe.each(['with', 'without'])('%s a broker', (broker) => {
  it('redelivers in order through a kill, skips what waiting cannot mend, and tells the attempts', async () => {
    const ledger = await startLedger();
    let isMended = false;
    const api = await serve(({ body }) => [
      body.includes('broken') || (body.includes('a1') && !isMended) ? 500 : 200,
    ]);
    const file = writeDataflow({
      S: [onPost('/orders'), send('B', { path: '$.body' })],
      B: {
        orderBy: '$.customer',
        partitions: 2,
        redelivery: Array.from({ length: 100 }, () => '00:00:00.5'),
        errorPipeline: 'E',
        nodes: [onEvent, toInt('$.n'), { type: 'ToWebhook@1', uri: api.url }, ledger.node('done', 'any')],
      },
      T: [onPost('/broken'), send('F', { path: '$.body' })],
      F: {
        redelivery: ['00:00:00.01', '00:00:00.02'],
        errorPipeline: 'E',
        nodes: [onEvent, { type: 'ToWebhook@1', uri: api.url }],
      },
      E: [onEvent, ledger.node('errors', 'any')],
    });
    const args = [
      'run',
      file,
      '--state-dir',
      tempFolder(),
      ...(broker === 'with' ? ['--broker', await newVhost()] : []),
    ];
    const done = () => [...new Set(ledger.entries('done').map(({ value }) => value.id))];
    const errors = () => ledger.entries('errors').map(({ value }) => value.records[0].error);

    const first = await startHost(args);
    await post(first, '/broken', '{"id":"broken"}', 10_000);
    const orders = [
      { id: 'a1', customer: 'a' },
      { id: 'a2', customer: 'a' },
      { id: 'none' },
      { id: 'b0', customer: 'b', n: 'x' },
      { id: 'b1', customer: 'b' },
    ];
    for (const order of orders) await post(first, '/orders', JSON.stringify({ n: 1, ...order }), 10_000);
    await waitFor(() => errors().length === 3 && done().length === 1);
    expect(done()).toEqual(['b1']);
    expect(
      errors()
        .map(({ code, attempts }) => `${code} ${attempts}`)
        .sort(),
    ).toEqual([
      expect.stringMatching(/ 3$/),
      'MISSING_ORDER_KEY undefined',
      expect.stringMatching(/ undefined$/),
    ]);
    await eventually(async () => {
      expect((await (await first.fetch('/health')).json()).details.B).toMatchObject({
        status: 'up',
        redelivering: 1,
        heldBack: 1,
      });
      const metrics = await (await first.fetch('/metrics')).text();
      expect(metrics).toMatch(/^dataflow_held_back_messages\{.*pipeline="B".* 1$/m);
      expect(metrics).toMatch(/^dataflow_redeliveries_total\{.*pipeline="F".* 2$/m);
    });

    if (broker === 'with')
      await eventually(async () => {
        const { pipelines } = JSON.parse(
          (await runCli(['status', file, '--json', ...args.slice(-2)])).stdout,
        );
        expect(pipelines[1]).toMatchObject({ name: 'B', redelivery: 1, queued: 1 });
      });

    await first.kill();
    isMended = true;
    await startHost(args);
    await eventually(() => expect(done()).toEqual(['b1', 'a1', 'a2']));
  });

  it('redelivers the failure of a called pipeline only if waiting can mend it', async () => {
    const api = await serve(({ body }) => (body === '"lost"' ? 'hang up' : [JSON.parse(body)]));
    const ledger = await startLedger();
    const file = writeDataflow({
      S: [onPost('/orders'), send('A', { path: '$.body' })],
      A: { redelivery: ['00:00:00.01'], errorPipeline: 'E', nodes: [onEvent, call('B')] },
      B: [onEvent, { type: 'ToWebhook@1', uri: api.url, path: '$.answer' }],
      E: [onEvent, ledger.node('errors', 'any')],
    });
    const host = await startHost(['run', file, ...(broker === 'with' ? ['--broker', await newVhost()] : [])]);
    for (const answer of [500, 422, 'lost']) await post(host, '/orders', JSON.stringify({ answer }), 10_000);
    await waitFor(() => ledger.entries('errors').length === 3);
    expect(api.requests.map(({ body }) => body).sort()).toEqual(['"lost"', '422', '500', '500']);
  });

  it('keeps the order through an outage, a pause and a reload that changes the partitions', async () => {
    let isUp = false;
    const booked: string[] = [];
    const api = await serve(({ body }) => (isUp && booked.push(JSON.parse(body).id) ? [200] : [503]));
    const write = (partitions: number, file?: string) =>
      writeDataflow(
        {
          S: [
            onPost('/orders'),
            {
              type: 'ForEach@1',
              iterationPath: '$.body',
              maxDegreeOfParallelism: 1,
              transformations: [send('B', { path: '$.key' })],
            },
          ],
          B: { orderBy: '$.customer', partitions, nodes: [onEvent, { type: 'ToWebhook@1', uri: api.url }] },
        },
        file,
      );
    const file = write(2);
    const host = await startHost(['run', file, ...(broker === 'with' ? ['--broker', await newVhost()] : [])]);
    const ids = ['a0', 'b0', 'a1', 'b1', 'a2', 'b2'];
    const sent = post(host, '/orders', JSON.stringify(ids.map((id) => ({ id, customer: id[0] }))), 30_000);
    await waitFor(() => api.requests.length >= 2);

    const control = (action: string) =>
      host.fetch(`/api/pipelines/B/${action}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: '{}',
      });
    expect((await control('pause')).status).toBe(200);
    expect((await sent).status).toBe(200);
    write(3, file);
    host.process.kill('SIGHUP');
    await host.waitForLog('Reloaded');
    expect((await control('resume')).status).toBe(200);
    isUp = true;
    await waitFor(() => booked.length === ids.length);
    expect(booked.toSorted((a, b) => a[0]!.localeCompare(b[0]!))).toEqual(ids.toSorted());
  });
});

it('answers callers whose events wait in an outage without a broker, and keeps those through a kill', async () => {
  let isUp = false;
  const booked: number[] = [];
  const api = await serve(({ body }) => (isUp && booked.push(JSON.parse(body)) ? [200] : [503]));
  const file = writeDataflow({
    S: [onPost('/orders'), send('B', { path: '$.body' })],
    B: { concurrency: 1, nodes: [onEvent, { type: 'ToWebhook@1', uri: api.url, path: '$.id' }] },
  });
  const args = ['run', file, '--state-dir', tempFolder()];
  const first = await startHost(args);
  const ids = [1, 2, 3, 4, 5];
  const answers = await Promise.all(ids.map((id) => post(first, '/orders', `{"id":${id}}`, 20_000)));
  expect(answers.map(({ status }) => status)).toEqual(ids.map(() => 200));
  await first.kill('SIGKILL');
  isUp = true;
  await startHost(args);
  await eventually(() => expect(booked.toSorted()).toEqual(ids));
});

it('refuses settings that cannot work, and warns of those without effect', async () => {
  const file = writeDataflow({
    A: { partitions: 2, nodes: [onEvent] },
    B: { orderBy: '$.lines[*].id', redelivery: ['00:00:00'], nodes: [onEvent] },
    C: { redelivery: ['00:01:00'], nodes: [onPoll()] },
  });
  const { code, stdout, stderr } = await runCli(['validate', file]);
  expect(code).not.toBe(0);
  for (const text of [
    "'partitions' needs 'orderBy'",
    'can match several values',
    'at least a millisecond',
    "'redelivery' has no effect",
  ])
    expect(stdout + stderr).toContain(text);
});
