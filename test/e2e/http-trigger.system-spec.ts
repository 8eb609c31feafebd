import { join } from 'node:path';
import { stringify } from 'yaml';
import { type Host, runCli, startHost, tempFolder, waitFor } from '../support';
import { call, onEvent, set, toInt, writeDataflow } from './dataflow-files';
import { ask, onHttp, post, startRecorder } from './http-support';

describe('a request', () => {
  let host: Host;
  const echo = (type: string | undefined, body: string | Buffer, headers = {}) =>
    ask(host, '/test/echo', {
      method: 'POST',
      headers: { ...(type && { 'content-type': type }), ...headers },
      body,
    });
  const bodyPart = async (...sent: Parameters<typeof echo>) =>
    Object.fromEntries(Object.entries((await echo(...sent)).json).slice(3));

  beforeAll(async () => {
    const file = writeDataflow({
      A: [onHttp('/Echo'), onHttp('/größe', { method: 'Get' })],
      B: [onHttp('/order'), call('C', { path: '$.body', resultTargetPath: '$' })],
      C: [onEvent, toInt('$.count')],
    });
    host = await startHost(['run', file, '--max-message-bytes', '100000']);
  });

  it('becomes a document of path, method, headers, body and query, without credentials', async () => {
    const { text, headers } = await ask(host, '/TEST/echo?a=1&a=2&blank=&__proto__=x%20y&access_token=t', {
      method: 'POST',
      headers: {
        host: 'localhost',
        'content-type': 'application/json',
        'X-Tag': ['a', 'b'],
        'Idempotency-Key': '7',
        ...Object.fromEntries(
          ['Authorization', 'Proxy-Authorization', 'Cookie', 'XApiKey', 'X-Auth-Token'].map((name) => [
            name,
            'no',
          ]),
        ),
        connection: 'close',
      },
      body: '{"2":6.0,"1":9007199254740993}',
    });
    expect(headers['content-type']).toBe('application/json; charset=utf-8');
    expect(text).toBe(
      '{"path":"/test/echo","method":"POST","headers":{"Host":"localhost","Content-Type":"application/json",' +
        '"X-Tag":"a,b","Idempotency-Key":"7","Connection":"close","Content-Length":"30"},' +
        '"body":{"2":6.0,"1":9007199254740993},"query":{"a":["1","2"],"blank":null,"__proto__":"x y"}}',
    );
  });

  it.each([
    ['application/json; charset=utf-8', '\ufeff{"a":"ü"}', { body: { a: 'ü' } }],
    ['Application/JSON;charset="ISO-8859-1"', Buffer.from('["ü"]', 'latin1'), { body: ['ü'] }],
    ['application/json', '', {}],
    ['text/plain', '{"a":1}', { body: '{"a":1}' }],
    ['text/csv', 'ä;b', { body: 'ä;b', contentType: 'text/csv', contentLength: 4 }],
    [
      'image/png',
      Buffer.of(255, 0),
      { body: '/wA=', bodyEncoding: 'base64', contentType: 'image/png', contentLength: 2 },
    ],
    [undefined, 'a', { body: 'YQ==', bodyEncoding: 'base64', contentType: null, contentLength: 1 }],
  ])('of type %s has its body read', async (type, body, expected) => {
    expect(await bodyPart(type, body)).toEqual(expected);
  });

  it('may be sent in chunks', async () => {
    expect(await bodyPart('application/json', '[1]', { 'transfer-encoding': 'chunked' })).toEqual({
      body: [1],
    });
  });

  it('may be a form with files', async () => {
    const body = new FormData();
    body.append('upload', new Blob([Buffer.of(0, 255, 13, 10)], { type: 'image/png' }), 'Größe.png');
    for (const [name, value] of [
      ['tag', 'a'],
      ['tag', 'b'],
      ['note', 'ü'],
    ])
      body.append(name, value);
    expect(await (await host.fetch('/test/echo', { method: 'POST', body })).json()).toMatchObject({
      files: [
        { fileName: 'Größe.png', contentType: 'image/png', length: 4, data: 'AP8NCg==', encoding: 'base64' },
      ],
      formData: { tag: ['a', 'b'], note: 'ü' },
      contentType: expect.stringMatching(/^multipart\/form-data; boundary=/),
    });
  });

  it.each([
    [400, /cannot be read/, 'application/json', '{"a":', {}],
    [400, /64/, 'application/json', '['.repeat(99) + ']'.repeat(99), {}],
    [400, /not valid utf-8/, 'text/plain', Buffer.of(255), {}],
    [400, /boundary/, 'multipart/form-data; boundary=x', 'nothing', {}],
    [415, /'klingon'/, 'text/plain; charset=klingon', 'a', {}],
    [415, /Content-Encoding/, 'text/plain', 'a', { 'content-encoding': 'gzip' }],
    [413, /100000 bytes/, 'text/plain', 'a'.repeat(100_001), {}],
    [413, /100000 bytes/, 'text/plain', 'a'.repeat(3_000_000), { 'transfer-encoding': 'chunked' }],
  ])('gets %d for a body that does not fit (%s)', async (statusCode, message, type, body, headers) => {
    expect((await echo(type, body, headers)).json).toEqual({
      statusCode,
      message: expect.stringMatching(message),
    });
  });

  it('must match the whole path and the method', async () => {
    expect((await ask(host, '/test/GR%C3%B6%C3%9Fe/')).json.path).toBe('/test/größe');
    expect((await post(host, '/test/echo/more')).status).toBe(404);
    expect((await ask(host, '/test/%zz')).status).toBe(400);
    expect(await ask(host, '/test/echo')).toMatchObject({ status: 405, headers: { allow: 'POST' } });
  });

  it('is answered with the final document, or with the error of its run', async () => {
    expect((await post(host, '/test/order', { count: '2' })).json).toMatchObject({ count: 2 });
    expect((await post(host, '/test/order', { count: 'many' })).json).toEqual({
      statusCode: 500,
      message: expect.stringMatching(/Target pipeline failed.*ConvertDataType@1.*"many"/),
    });
  });
});

it('refuses to start two triggers on one route', async () => {
  const file = writeDataflow({ A: [onHttp('/in')], B: [onHttp('/IN/')] });
  const { code, stderr } = await runCli(['run', file, '--port', '0', '--state-dir', tempFolder()]);
  expect([code, stderr]).toEqual([
    2,
    expect.stringContaining('The route POST /test/in is a duplicate: A has it'),
  ]);
});

it('needs no server for exec or for run --once', async () => {
  const definition = { triggers: [onHttp('/in')], transformations: [set('$.a', 'b')] };
  const [exec, once] = await Promise.all([
    runCli(['exec', join(tempFolder({ 'p.yaml': stringify(definition) }), 'p.yaml')]),
    runCli(['run', writeDataflow({ A: [onHttp('/in')] }), '--once', '--state-dir', tempFolder()]),
  ]);
  expect([exec.stdout, once.code]).toEqual(['{"a":"b"}\n', 0]);
});

it('follows a reload, and finishes the request in hand at a shutdown while the probes go on answering', async () => {
  const recorder = await startRecorder();
  const file = writeDataflow({
    A: [onHttp('/old'), set('$.by', 'A')],
    B: [onHttp('/gone'), set('$.by', 'B')],
  });
  const host = await startHost(['run', file]);
  writeDataflow(
    {
      A: [onHttp('/new'), { type: 'ToWebhook@1', uri: recorder.url }],
      C: [onHttp('/old'), set('$.by', 'C')],
    },
    file,
  );
  host.process.kill('SIGHUP');
  await host.waitFor(async () => (await post(host, '/test/old')).json.by === 'C');
  expect((await post(host, '/test/gone')).status).toBe(404);

  let open!: () => void;
  recorder.gate = new Promise((resolve) => (open = resolve));
  const inHand = post(host, '/test/new', { n: 1 });
  await waitFor(() => recorder.requests.length === 1);
  const stopped = host.stop();
  await host.waitFor(async () => (await host.status('/healthz/ready')) === 503);
  expect([await host.status('/healthz/live'), (await post(host, '/test/new')).status]).toEqual([200, 503]);
  open();
  expect([(await inHand).json.body, (await stopped).code]).toEqual([{ n: 1 }, 0]);
});

it('names a port that is taken, but mistakes in the files first', async () => {
  const port = new URL((await startRecorder()).url).port;
  const start = (nodes: { type: string }[]) => runCli(['run', writeDataflow({ A: nodes }), '--port', port]);
  const [taken, mistaken] = await Promise.all([start([onHttp('/in')]), start([onHttp('/in?a=1')])]);
  expect([taken.code, taken.stderr]).toEqual([1, expect.stringContaining('choose another with --port')]);
  expect([mistaken.code, mistaken.stderr]).toEqual([2, expect.stringContaining("The path cannot hold '?'")]);
});
