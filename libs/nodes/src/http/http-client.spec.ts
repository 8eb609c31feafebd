import { setTimeout as sleep } from 'node:timers/promises';
import { HandBackError } from '@dataflow-host/common';
import { isTransient, parseDocument, stringifyJson } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { loadPipeline, newRun } from '../../../../test/engine/run-pipeline';
import { freePort, waitFor } from '../../../../test/support';
import { serve } from '../../../../test/support/web-server';
import { retryAfterMs } from './http-error';

async function load(options, configurations?, type = 'MakeHttpRequest@1') {
  const pipeline = await loadPipeline(`transformations: [{ type: ${type}, ${options} }]`, { configurations });
  const send = (input = '{}', run = newRun({ outside: { canWait: true } })) =>
    pipeline.execute(parseDocument(input), run).then(stringifyJson);
  return { send, node: pipeline.nodes[0] };
}

const failureOf = (sent) =>
  sent.then(
    () => Promise.reject(new Error('It has not failed')),
    (error) => error,
  );

it.each([
  ['POST', false],
  ['PUT', true],
])('after a %s that outlasts its run, allows redelivery: %p', async (method, expected) => {
  const { url } = await serve(() => undefined);
  const { send } = await load(`method: ${method}, url: '${url}'`);
  const failure = await failureOf(send('{}', newRun({ timeoutMs: 300 })));
  expect([failure.code, isTransient(failure)]).toEqual(['RUN_TIMEOUT', expected]);
});

describe('a server that is down', () => {
  it.each([
    ['MakeHttpRequest@1', 'method: POST, url'],
    ['ToWebhook@1', 'uri'],
  ])('is waited for by %s, which shows the outage', async (type, option) => {
    const port = await freePort();
    const { send, node } = await load(`${option}: 'http://127.0.0.1:${port}'`, undefined, type);
    const sent = send();
    await waitFor(() => node.outage?.includes('ECONNREFUSED'));
    const { requests } = await serve((_, count) => [[503, 429][count - 1] ?? 200, '{}'], port);
    expect(await sent).toBe('{}');
    expect([requests.length, node.outage]).toEqual([3, undefined]);
  });

  it('does not use up the time of the run with slow attempts', async () => {
    const { url } = await serve(async (_, count) => (count > 5 ? [200, '{}'] : sleep(250, [503])));
    const { send } = await load(`url: '${url}'`);
    expect(await send('{}', newRun({ outside: { canWait: true }, timeoutMs: 1200 }))).toBe('{}');
  });

  it('is left alone by all runs for as long as Retry-After says', async () => {
    const { url, requests } = await serve((_, count) =>
      count > 1 ? [200] : [429, '', { 'retry-after': '1' }],
    );
    const { send, node } = await load(`url: '${url}'`);
    const first = send();
    await waitFor(() => node.outage);
    await Promise.all([first, send()]);
    expect(requests.slice(1).map(({ time }) => time - requests[0].time >= 1000)).toEqual([true, true]);
  });

  it.each([
    ['20', 20_000],
    ['Sat, 02 Jan 2027 12:00:20 GMT', 20_000],
    ['Sat, 02 Jan 2027 11:00:00 GMT', 0],
    ['soon', 0],
    ['', 0],
  ])('may write Retry-After as %p', (written, ms) => {
    expect(retryAfterMs(written, 'Sat, 02 Jan 2027 12:00:00 GMT')).toBe(ms);
  });

  it('may write anything as Retry-After', () => {
    const written = fc.oneof(fc.string(), fc.stringMatching(/^[\d.+-]{1,8}$/));
    fc.assert(
      fc.property(written, fc.string(), (text, now) => retryAfterMs(text, now) >= 0),
      { seed: 7 },
    );
  });

  it('lets a stop end the wait, and leaves the data at its source', async () => {
    const { send } = await load(`url: '${(await serve(() => [503, '', { 'retry-after': '99' }])).url}'`);
    const run = newRun({ outside: { canWait: true } });
    const sent = send('{}', run);
    await waitFor(() => run.waitsFor('outage'));
    run.interrupt('shutdown');
    await expect(sent).rejects.toBeInstanceOf(HandBackError);
  });

  it.each([
    ['a caller waits', '', false, 1],
    ['onHttpError is written', 'onHttpError: Throw', true, 1],
    ['retry is written', 'retry: { maxAttempts: 2, backoffBaseSeconds: 0 }', true, 2],
  ])('fails the run if %s', async (_, options, canWait, attempts) => {
    const { url, requests } = await serve(() => [503]);
    const { send, node } = await load(`url: '${url}', ${options}`);
    await expect(send('{}', newRun({ outside: { canWait } }))).rejects.toThrow('503');
    expect([requests.length, node.outage]).toEqual([attempts, undefined]);
  });

  it('shows the waits of a written retry, and keeps no caller for longer than a minute', async () => {
    const { url } = await serve((_, count) => [503, '', { 'retry-after': count > 1 ? '61' : '0' }]);
    const { send, node } = await load(`url: '${url}', retry: { maxAttempts: 3, backoffBaseSeconds: 0 }`);
    const shown = jest.spyOn(node, 'reportOutage');
    await expect(send('{}', newRun())).rejects.toThrow('cannot wait 61 s');
    expect(shown.mock.calls).toEqual([[expect.stringContaining('503')], [undefined]]);
  });
});

describe('a failed request', () => {
  const key = 'headerParameters: [{ name: Idempotency-Key, value: a }]';

  it.each([
    ['method: POST', 'hang up', 1, false],
    [`method: POST, ${key}`, 'hang up', 3, true],
    ['method: PUT', 'hang up', 3, true],
    ['method: POST', [500], 1, true],
    ['method: POST', [422], 1, false],
  ])(
    'with %s and the answer %p is sent %d times, and worth a redelivery: %p',
    async (options, answer, times, later) => {
      const { url, requests } = await serve(() => answer);
      const failure = await failureOf((await load(`url: '${url}', ${options}`)).send());
      expect([requests.length, isTransient(failure)]).toEqual([times, later]);
    },
  );

  it('is not posted again because the page that it was redirected to is down', async () => {
    const { url, requests } = await serve(({ method }) =>
      method === 'POST' ? [303, '', { location: '/1' }] : [503],
    );
    const failure = await failureOf((await load(`url: '${url}', method: POST`)).send());
    expect([requests.map(({ method }) => method), isTransient(failure)]).toEqual([['POST', 'GET'], false]);
  });
});

describe('oauth', () => {
  async function api(answerToken = (count) => [200, `{"access_token":"token-${count}","expires_in":3600}`]) {
    const identity = await serve((_, count) => answerToken(count));
    const state = { valid: 'token-1' };
    const { url, requests } = await serve(({ headers: { authorization } }) =>
      authorization === `Bearer ${state.valid}` ? [200, '{}'] : [401, `${authorization} is not valid`],
    );
    const oauth = `{ tokenUrl: '${identity.url}', clientId: me, clientSecret: s3cret, scope: orders }`;
    const node = () =>
      load('url: /a, method: POST, apiConfiguration: erp', `erp: { baseUrl: '${url}', oauth: ${oauth} }`);
    return { identity, state, requests, node };
  }

  it('gets one token for all nodes and runs, and one more after a 401', async () => {
    const { identity, state, node } = await api();
    const nodes = [await node(), await node()];
    const sendAll = () => Promise.all([...nodes, ...nodes].map(({ send }) => send()));
    await sendAll();
    expect(identity.requests).toMatchObject([{ body: 'scope=orders&grant_type=client_credentials' }]);
    state.valid = 'token-2';
    expect(await sendAll()).toEqual(['{}', '{}', '{}', '{}']);
    expect(identity.requests).toHaveLength(2);
  });

  it('fails if the new token is refused too, and does not show it', async () => {
    const { state, requests, node } = await api();
    state.valid = 'none';
    await expect((await node()).send()).rejects.toThrow(/401 Unauthorized: \*{3} is not valid$/);
    expect(requests).toHaveLength(2);
  });

  it('waits while no token can be had', async () => {
    const { node, requests } = await api((count) =>
      count < 3 ? [400 + count * 50, '{}'] : [200, '{"access_token":"token-1"}'],
    );
    expect(await (await node()).send()).toBe('{}');
    expect(requests).toHaveLength(1);
  });
});

describe('cacheFor', () => {
  const options = (url, time) =>
    `url: '${url}/{a}', pathParameters: [{ name: a, valuePath: $.a }], cacheFor: '${time}'`;

  it('asks once for each URL, also for runs at the same time, and keeps no failure', async () => {
    const { url } = await serve(({ url }, count) => [count === 1 ? 500 : 200, `["${url}",${count}]`]);
    const { send } = await load(options(url, '01:00:00'));
    await expect(send('{"a":1}')).rejects.toThrow('500');
    expect(await Promise.all([send('{"a":1}'), send('{"a":1}')])).toEqual(['["/1",2]', '["/1",2]']);
    expect([await send('{"a":2}'), await send('{"a":1}')]).toEqual(['["/2",3]', '["/1",2]']);
  });

  it('asks again when the time is up', async () => {
    const { url } = await serve((_, count) => [200, `[${count}]`]);
    const { send } = await load(options(url, '00:00:00.05'));
    await send('{"a":1}');
    await waitFor(async () => (await send('{"a":1}')) === '[2]');
  });

  it('lets the oldest answers go when it is full', async () => {
    const { url, requests } = await serve(() => [200, 'x'.repeat(6_000_000)]);
    const { send } = await load(options(url, '01:00:00'));
    for (const a of [1, 2, 3, 3, 2, 1]) await send(`{"a":${a}}`);
    expect(requests.map(({ url }) => url)).toEqual(['/1', '/2', '/3', '/1']);
  });
});
