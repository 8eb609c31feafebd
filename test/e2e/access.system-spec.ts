import { join } from 'node:path';
import { type Host, runCli, startHost, tempFolder } from '../support';
import { toInt, writeDataflow } from './dataflow-files';
import { ask, onHttp, post } from './http-support';

const TOKEN = 'b1e6c0de-t0ken';
const bearer = { authorization: `Bearer ${TOKEN}` };
const FIGURES = ['/healthz/live', '/healthz/ready', '/health', '/metrics'];
const READS = [
  'overview',
  'openapi.json',
  ...['', '/runs', '/errors', '/set-aside'].map((path) => `pipelines/A${path}`),
];
const CHANGES = ['set-aside/replay', 'trial', 'pause', 'resume'];

const file = () =>
  writeDataflow({ A: [onHttp('/in'), toInt('$.body.n')], B: [onHttp('/open', { allowAnonymous: true })] });

/** The distinct statuses of all the routes that show payloads or change state. */
async function dataStatuses(host: Host, headers = {}) {
  const answers = [await post(host, '/test/in', { n: 1 }, headers)];
  for (const path of READS) answers.push(await ask(host, `/api/${path}`, { headers }));
  for (const path of CHANGES)
    answers.push(await post(host, `/api/pipelines/A/${path}`, { all: true, input: '{}' }, headers));
  return [...new Set(answers.map(({ status }) => status))];
}

async function figureStatuses(host: Host, headers = {}) {
  const answers = await Promise.all(FIGURES.map((path) => ask(host, path, { headers })));
  return [...new Set(answers.map(({ status }) => status))];
}

let local: Host, closed: Host, guarded: Host;
beforeAll(async () => {
  const tokenFile = join(tempFolder({ token: `\ufeff${TOKEN}\r\n` }), 'token');
  [local, closed, guarded] = await Promise.all([
    startHost(['run', file()]),
    startHost(['run', file(), '--host', '0.0.0.0']),
    startHost(['run', file(), '--host', '0.0.0.0', '--token-file', tokenFile]),
  ]);
});

describe('on loopback', () => {
  it.each([
    {},
    { host: 'localhost:8080', origin: 'https://proxy.example', 'sec-fetch-site': 'same-origin' },
    { host: 'localhost:8080', origin: 'http://localhost:8080' },
    { host: '[::1]:8080', 'sec-fetch-site': 'none' },
  ])('all is open to %j', async (headers) => {
    expect([await dataStatuses(local, headers), await figureStatuses(local, headers)]).toEqual([
      [200],
      [200],
    ]);
  });

  it.each([
    { origin: 'https://other.example' },
    { origin: 'null' },
    { host: 'localhost:8080', origin: 'http://localhost:3000' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
    { host: 'other.example', origin: 'http://other.example', 'sec-fetch-site': 'same-origin' },
    { host: '127.0.0.1.other.example' },
    { host: 'localhost.other.example:8080' },
  ])('nothing can be read or changed with %j', async (headers) => {
    const before = (await ask(local, '/api/pipelines/A')).json.replica;
    expect([await dataStatuses(local, headers), await figureStatuses(local, headers)]).toEqual([
      [403],
      [403],
    ]);
    expect((await ask(local, '/api/pipelines/A')).json.replica).toEqual(before);
  });

  it('takes no form post for JSON, and grants no preflight', async () => {
    const headers = { 'content-type': 'text/plain' };
    expect((await ask(local, '/api/pipelines/A/trial', { method: 'POST', headers, body: '{}' })).status).toBe(
      415,
    );
    const preflight = await ask(local, '/api/overview', {
      method: 'OPTIONS',
      headers: { origin: 'https://other.example' },
    });
    expect(preflight.headers['access-control-allow-origin']).toBeUndefined();
  });
});

describe('beyond loopback', () => {
  it('a host without a token shows figures alone, and says so', async () => {
    expect([await dataStatuses(closed), await dataStatuses(closed, bearer)]).toEqual([[403], [403]]);
    expect(await figureStatuses(closed, { host: 'pod.cluster.example' })).toEqual([200]);
    expect((await ask(closed, '/health')).json).toEqual({ status: 'ok' });
    expect(closed.logLines('Without --token')).toHaveLength(1);
  });

  it.each([undefined, 'Bearer', `Bearer ${TOKEN}x`, `Bearer ${TOKEN.slice(0, -1)}`, `Basic ${TOKEN}`])(
    'a host with a token shows figures alone to the authorization %s',
    async (authorization) => {
      const headers = authorization ? { authorization } : {};
      expect([await dataStatuses(guarded, headers), await figureStatuses(guarded, headers)]).toEqual([
        [401],
        [200],
      ]);
      expect((await ask(guarded, '/health', { headers })).json).toEqual({ status: 'ok' });
      expect((await ask(guarded, '/api/overview', { headers })).headers['www-authenticate']).toBe('Bearer');
    },
  );

  it('the token opens all, except to the page of another origin', async () => {
    expect(await dataStatuses(guarded, { ...bearer, host: 'flows.example' })).toEqual([200]);
    expect((await ask(guarded, '/health', { headers: bearer })).json.details.A.state).toBe('running');
    expect(await dataStatuses(guarded, { ...bearer, origin: 'https://other.example' })).toEqual([403]);
  });

  it('the token shows in no document and no log', async () => {
    expect((await post(guarded, '/test/in', { n: TOKEN }, bearer)).status).toBe(500);
    const { text } = await ask(guarded, '/api/pipelines/A/errors', { headers: bearer });
    await guarded.waitForLog('A run failed');
    expect(text).toContain('***');
    expect(text + guarded.stderr).not.toContain(TOKEN);
  });
});

it('allowAnonymous opens that one route to all', async () => {
  for (const host of [local, closed, guarded])
    expect((await post(host, '/test/open', {}, { origin: 'https://other.example' })).status).toBe(200);
});

it("serves the console's shell to all, under a strict policy, and no other file", async () => {
  const { status, headers } = await ask(guarded, '/', { headers: { 'sec-fetch-site': 'cross-site' } });
  expect([status, headers['content-type']]).toEqual([200, 'text/html; charset=utf-8']);
  expect(headers['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  );
  expect((await ask(guarded, '/..%2Fconsole%2Fapp.js')).status).toBe(404);
  expect((await ask(local, '/', { headers: { host: 'other.example' } })).status).toBe(403);
});

it('refuses an empty token instead of running without one', async () => {
  const { code, stderr } = await runCli([
    'run',
    file(),
    '--token-file',
    join(tempFolder({ token: '\n' }), 'token'),
  ]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('The token must be one word')]);
});
