import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { freePort, type Host, runCli, startHost } from '../support';
import { serve } from '../support/web-server';
import { call, onEvent, set, toInt, writeDataflow } from './dataflow-files';
import { ask, onHttp, post, withConfigurations } from './http-support';

const respond = (options) => ({ type: 'Respond@1', ...options });
const config = (targetPath) => ({
  type: 'GetPipelineConfigByWellKnownName@1',
  wellKnownName: 'db',
  targetPath,
});
const copy = (valuePath, targetPath) => ({ type: 'SetPrimitiveValue@1', valuePath, targetPath });
const format = (format, targetPath) => ({ type: 'FormatString@1', format, targetPath });

describe('the answer of an HTTP trigger', () => {
  let host: Host;
  const data = { event: 'orders.created', db: 'postgresql 15', user: 'postgres' };
  const db = {
    user: 'postgres',
    password: 'postgres',
    url: 'x://me:p%40ss@db',
    routingKey: 'orders.created',
  };
  const shown = { ...db, password: '***', url: 'x://me:***@db' };

  beforeAll(async () => {
    const headers = { Location: { valuePath: '$.body.at' }, 'X-Kind': 'order' };
    const inLoop = [config('$.c'), copy('$.c.password', '$.key')];
    const file = writeDataflow({
      A: [onHttp('/plain')],
      B: [
        onHttp('/config'),
        {
          type: 'Group@1',
          transformations: [set('$.before', 'postgres'), config('$.db'), set('$.db.note', 'postgres')],
        },
        copy('$.db.password', '$.copy'),
        format('Bearer {$.db.password}', '$.made'),
        format('on {$.body.db}', '$.innocent'),
        { type: 'Jsonata@1', expression: '["key=" & db.password, body.db]', targetPath: '$.computed' },
        { type: 'ForEach@1', iterationPath: '$.body.list', targetPath: '$.rounds', transformations: inLoop },
        respond({ headers: { 'X-Key': { valuePath: '$.made' } } }),
      ],
      C: [onEvent, config('$.db'), copy('$.db.password', '$.copy')],
      D: [onHttp('/reply'), call('C', { path: '$.body', resultTargetPath: '$.reply' })],
      E: [
        onHttp('/order'),
        { type: 'Validate@1', path: '$.body', required: ['id'] },
        respond({ status: 201, path: '$.body.id', headers }),
        toInt('$.body.id'),
      ],
      F: [onHttp('/text'), respond({ path: '$.body.text', headers: { 'Content-Type': 'text/csv' } })],
      G: [onHttp('/down'), { type: 'ToWebhook@1', uri: `http://127.0.0.1:${await freePort()}` }],
    });
    host = await startHost(['run', withConfigurations(file, { db })]);
  });

  it('is the data, whatever the configurations hold', async () => {
    expect((await post(host, '/test/plain', data)).json.body).toEqual(data);
  });

  it('lacks the secrets that came out of a configuration, and nothing else', async () => {
    const { json, headers } = await post(host, '/test/config', { ...data, list: [1] });
    expect(json).toMatchObject({
      body: data,
      before: 'postgres',
      db: { ...shown, note: 'postgres' },
      copy: '***',
      made: 'Bearer ***',
      innocent: 'on postgresql 15',
      computed: ['key=***', 'postgresql 15'],
      rounds: ['***'],
    });
    expect(headers['x-key']).toBe('Bearer ***');
  });

  it('lacks those that came in the reply of another pipeline', async () => {
    expect((await post(host, '/test/reply', { a: data })).json.reply).toMatchObject({ a: data, db: shown });
    expect((await post(host, '/test/reply')).json.reply.copy).toBe('***');
  });

  it('is what Respond@1 says, if the run succeeds', async () => {
    expect(await post(host, '/test/order', { id: '7', at: '/orders/7' })).toMatchObject({
      status: 201,
      headers: { location: '/orders/7', 'x-kind': 'order' },
      text: '"7"',
    });
    expect((await post(host, '/test/order', { id: 'seven' })).status).toBe(500);
    expect((await post(host, '/test/order', { id: 1, at: 'a\r\nSet-Cookie: b' })).json.message).toMatch(
      'printable ASCII',
    );
    expect(await post(host, '/test/text', { text: 'ä;b' })).toMatchObject({
      headers: { 'content-type': 'text/csv; charset=utf-8' },
      text: 'ä;b',
    });
    expect(await post(host, '/test/text')).toMatchObject({ status: 200, text: '' });
  });

  it('is 400 for input that Validate@1 refuses, and 503 while a destination is down', async () => {
    expect((await post(host, '/test/order')).json).toEqual({
      statusCode: 400,
      message: expect.stringMatching(/id is required/),
    });
    expect((await ask(host, '/test/order', { method: 'POST' })).status).toBe(400);
    expect(await post(host, '/test/down')).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
  });
});

describe('FromHttpRequest@2', () => {
  let host: Host;
  let identity;
  const keys = [];
  const onHttp2 = (path, options = {}) => onHttp(path, { type: 'FromHttpRequest@2', ...options });

  async function newSigner(isPublished = true) {
    const { publicKey, privateKey } = await generateKeyPair('ES256');
    const kid = isPublished ? `${keys.length}` : '0';
    if (isPublished) keys.push({ ...(await exportJWK(publicKey)), kid });
    return async (claims = {}) => {
      const usual = {
        iss: `${identity.url}/`,
        aud: 'octoAPI',
        exp: Date.now() / 1000 + 600,
        tenant_id: 'TEST',
        sub: 'u1',
        role: 'Clerk',
      };
      const token = await new SignJWT({ ...usual, ...claims })
        .setProtectedHeader({ alg: 'ES256', kid })
        .sign(privateKey);
      return { authorization: `Bearer ${token}` };
    };
  }
  let sign;

  beforeAll(async () => {
    identity = await serve(({ url }) => [
      200,
      JSON.stringify(
        url === '/keys' ? { keys } : { issuer: `${identity.url}/`, jwks_uri: `${identity.url}/keys` },
      ),
    ]);
    sign = await newSigner();
    const keep = (path, targetPath) => ({ type: 'SelectByPath@1', selectPath: [{ path, targetPath }] });
    const file = writeDataflow({
      A: [
        onHttp2('/orders', { requiredRoles: ['Admin', 'Clerk', ''] }),
        keep('$.principal.roles', '$.roles'),
        keep('$.principal', '$.echo.principal'),
        keep('$.headers', '$.echo.headers'),
        keep('$.body', '$.echo.body'),
      ],
      B: [onHttp2('/open', { allowAnonymous: true }), respond({ path: '$.headers' })],
    });
    host = await startHost(['run', file, '--authority', identity.url]);
  });

  it('gives the pipeline the principal, and answers without the request', async () => {
    expect((await post(host, '/test/orders', { a: 1 }, await sign())).json).toEqual({
      roles: ['Clerk'],
      echo: { body: { a: 1 } },
    });
  });

  it.each([
    [401, { aud: 'other' }],
    [401, { iss: 'https://other.test/' }],
    [401, { exp: 1 }],
    [401, { exp: undefined }],
    [403, { tenant_id: 'other' }],
    [403, { tenant_id: undefined, sub: undefined }],
    [403, { role: ['', 'clerk'] }],
    [200, { role: ['Guest', 'Admin'] }],
  ])('answers %d for %p', async (status, claims) => {
    expect((await post(host, '/test/orders', {}, await sign(claims))).status).toBe(status);
  });

  it('refuses a token that the service did not sign, and learns of a new key', async () => {
    const [, claims] = (await sign()).authorization.split('.');
    const unsigned = { authorization: `Bearer ${btoa('{"alg":"none"}').replaceAll('=', '')}.${claims}.` };
    for (const headers of [{}, unsigned, await (await newSigner(false))()])
      expect((await post(host, '/test/orders', {}, headers)).status).toBe(401);
    expect((await ask(host, '/test/orders')).status).toBe(401);
    const rotated = await (await newSigner())();
    await host.waitFor(async () => (await post(host, '/test/orders', {}, rotated)).status === 200);
  });

  it('takes anonymous callers if told to, with their headers except for logins', async () => {
    const { json } = await post(
      host,
      '/test/open',
      {},
      { 'X-Api-Key': 'k', cookie: 'c', authorization: 'a' },
    );
    expect(Object.keys(json).sort()).toEqual([
      'Connection',
      'Content-Length',
      'Content-Type',
      'Host',
      'X-Api-Key',
    ]);
  });
});

describe('the command line', () => {
  it('prints no secret of a configuration', async () => {
    const file = withConfigurations(
      writeDataflow({
        A: [onEvent, toInt('$.key')],
        B: [onEvent, config('$.db'), format('Bearer {$.db.apiKey}', '$.made')],
      }),
      { db: { apiKey: '${KEY}', password: 'postgres' } },
    );
    const [input, state] = ['in.json', 'state'].map((name) => join(dirname(file), name));
    writeFileSync(input, '{"key":"SEKRETapi1","db2":"postgresql 15"}');
    const run = (...args) => runCli([...args, '--state-dir', state], { env: { KEY: 'SEKRETapi1' } });
    const [failed, called] = await Promise.all([
      run('call', file, 'A', '--input', input),
      run('call', file, 'B', '--input', input),
    ]);
    await run('call', file, 'A', '--input', input, '--no-wait');
    const lists = await Promise.all([run('errors', 'list'), run('errors', 'list', file, '--json')]);
    for (const { stdout, stderr } of [failed, ...lists]) {
      expect(stdout + stderr).toContain('***');
      expect(stdout + stderr).not.toContain('SEKRET');
    }
    expect(JSON.parse(called.stdout)).toMatchObject({
      db2: 'postgresql 15',
      made: 'Bearer ***',
      db: { apiKey: '***', password: '***' },
    });
  });
});
