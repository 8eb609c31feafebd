import { gzipSync } from 'node:zlib';
import { loadPipeline, newRun, runPipeline } from '../../../../test/engine/run-pipeline';
import { freePort, waitFor } from '../../../../test/support';
import { serve } from '../../../../test/support/web-server';

const node = (options) => `{ type: MakeHttpRequest@1, targetPath: $.r, ${options} }`;
const request = (options, input = '{}', settings = {}) =>
  runPipeline(`transformations: [${node(options)}]`, input, settings);

describe('MakeHttpRequest@1', () => {
  it.each([
    ['Auto', '{"n":1.0}', {}, '{"r":{"n":1.0}}'],
    ['Auto', '\ufeff{"n":1}', {}, '{"r":{"n":1}}'],
    ['Auto', '[1.0,{"a":null}]', {}, '{"r":[1.0,{"a":null}]}'],
    ['Auto', '[1] is the note', {}, '{"r":"[1] is the note"}'],
    ['Auto', gzipSync('[]'), { 'content-encoding': 'gzip' }, '{"r":[]}'],
    ['Auto', Buffer.from([0x80, 0x96]), { 'content-type': 'text/plain; charset=windows-1252' }, '{"r":"€–"}'],
    ['Auto', Buffer.from([0xe4]), { 'content-type': 'text/plain; charset=ISO-8859-1' }, '{"r":"ä"}'],
    ['Text', '{}', {}, '{"r":"{}"}'],
    ['Base64, contentLengthTargetPath: $.n', Buffer.from([255, 0]), {}, '{"r":"/wA=","n":2}'],
  ])('as %s stores %p', async (format, body, headers, expected) => {
    const { url } = await serve(() => [200, body, headers]);
    expect(await request(`url: '${url}', responseFormat: ${format}`)).toBe(expected);
  });

  it('refuses to read bytes as text', async () => {
    const { url } = await serve(() => [200, Buffer.from([255])]);
    await expect(request(`url: '${url}'`)).rejects.toThrow('responseFormat: Base64');
  });

  it('escapes parameters, in one pass', async () => {
    const { url, requests } = await serve();
    const parameters = '[{ name: a, valuePath: $.a }, { name: b, valuePath: $.b }]';
    await request(`url: '${url}/x/{A}?q={b}', pathParameters: ${parameters}`, '{"a":"../{b}?&","b":1.50}');
    expect(requests[0].url).toBe('/x/..%2F%7Bb%7D%3F%26?q=1.50');
  });

  it.each(['".."', '""', 'null', '{}'])('sends nothing when a path parameter is %s', async (value) => {
    const { url, requests } = await serve();
    const options = `url: '${url}/users/{a}', method: DELETE, pathParameters: [{ name: a, valuePath: $.a }]`;
    await expect(request(options, `{"a":${value}}`)).rejects.toThrow(/'(\$\.)?a'/);
    expect(requests).toEqual([]);
  });

  it.each([
    ['method: post, bodyPath: $.b', '{"a":"x y&","n":1.0,"o":[1],"z":null}'],
    ['method: PUT, body: literal, bodyPath: $.b', 'literal'],
    ['method: GET, bodyPath: $.b', ''],
    ['method: POST, bodyPath: $.absent', ''],
    [
      'method: POST, bodyPath: $.b, bodyContentType: application/x-www-form-urlencoded',
      'a=x+y%26&n=1.0&o=%5B1%5D',
    ],
  ])('with %s sends %p', async (options, body) => {
    const { url, requests } = await serve();
    await request(`url: '${url}', ${options}`, '{"b":{"a":"x y&","n":1.0,"o":[1],"z":null}}');
    expect(requests[0].body).toBe(body);
  });

  it('sends a written Host header, and works out the length itself', async () => {
    const { url, requests } = await serve();
    const headers = '[{ name: Host, value: shop.test }, { name: Content-Length, value: 99 }]';
    await request(`url: '${url}', method: POST, body: ab, headerParameters: ${headers}`);
    expect(requests).toMatchObject([{ body: 'ab', headers: { host: 'shop.test', 'content-length': '2' } }]);
  });

  it.each([
    [201, '{"id":1}', '{"r":{"id":1},"s":201}'],
    [409, '{"id":1}', '{"r":{"id":1},"s":409}'],
    [404, '', '{"r":"","s":404}'],
  ])('takes an accepted %d and writes it', async (status, body, expected) => {
    const { url } = await serve(() => [status, body]);
    expect(await request(`url: '${url}', acceptStatus: [404, 409], statusTargetPath: $.s`)).toBe(expected);
  });

  it("gives the server's reason on one short line, without the request's credentials", async () => {
    const { url } = await serve(({ url, headers }) => [
      422,
      `No stock\n for ${url}, ${headers['x-api-key']} ${'x'.repeat(900)}`,
    ]);
    const sent = request(
      `url: '${url}/hooks/0123456789abcdef?n=1&sig=abcd', headerParameters: [{ name: X-Api-Key, value: k3y1 }]`,
    );
    await expect(sent).rejects.toThrow(
      /422 [\w ]+: No stock for \/hooks\/\*{3}\?n=1&sig=\*{3}, \*{3} x{400,500}…$/,
    );
  });

  it('refuses a header with a line break without showing it', async () => {
    const { url } = await serve();
    const sent = request(
      `url: '${url}', headerParameters: [{ name: X-A, valuePath: $.a }]`,
      '{"a":"s3cret\\nB: 1"}',
    );
    await expect(sent).rejects.toThrow(/The header 'X-A' takes only printable ASCII on one line$/);
  });

  it('names the origin and the status in an error, and nothing that may be secret', async () => {
    const { url, requests } = await serve(() => [401, 's3cret is wrong']);
    const sent = request(`url: '${url.replace('//', '//me:s3cret@')}/s3cret?key=s3cret'`);
    await expect(sent).rejects.toMatchObject({
      code: 'HTTP_STATUS',
      reason: `GET ${url} answered 401 Unauthorized: *** is wrong`,
    });
    expect(requests[0].headers.authorization).toBe(`Basic ${btoa('me:s3cret')}`);
  });

  it('takes a password in the URL that has a bare percent sign', async () => {
    const { url, requests } = await serve(() => [200, '']);
    await request(`url: '${url.replace('//', '//me:a%40b100%@')}/'`);
    expect(requests[0].headers.authorization).toBe(`Basic ${btoa('me:a@b100%')}`);
  });

  it.each([
    [503, 3],
    [429, 3],
    [408, 3],
    [404, 1],
  ])('after a %d makes %d attempts', async (status, attempts) => {
    const { url, requests } = await serve(() => [status]);
    await expect(
      request(`url: '${url}', retry: { maxAttempts: 3, backoffBaseSeconds: 0.001 }`),
    ).rejects.toThrow(`${status}`);
    expect(requests).toHaveLength(attempts);
  });

  it('tries again after a timeout', async () => {
    const { url } = await serve((_, count) => (count > 1 ? [200, 'late'] : undefined));
    const options = `url: '${url}', timeoutSeconds: 1, retry: { maxAttempts: 9, backoffBaseSeconds: 0 }`;
    expect(await request(options)).toBe('{"r":"late"}');
  });

  it('says why a server cannot be reached', async () => {
    await expect(request(`url: 'http://127.0.0.1:${await freePort()}'`)).rejects.toThrow('ECONNREFUSED');
  });

  it.each([
    ['an answer', undefined],
    ['the next attempt', [503]],
  ])('ends with the run while it waits for %s', async (_, answer) => {
    const { url, requests } = await serve(() => answer);
    const run = newRun();
    const options = `url: '${url}', onHttpError: LogAndStop, retry: { maxAttempts: 2, backoffBaseSeconds: 60 }`;
    const sent = request(options, '{}', { run });
    await waitFor(() => requests.length);
    run.interrupt('shutdown');
    await expect(sent).rejects.toMatchObject({ code: 'HANDED_BACK' });
  });

  it('refuses an answer past the limit', async () => {
    const { url } = await serve(() => [200, 'x'.repeat(101)]);
    await expect(request(`url: '${url}', maxResponseBytes: 100`)).rejects.toThrow('limit of 100 bytes');
  });

  it('sends only what changes nothing in a dry run', async () => {
    const { url, requests } = await serve();
    for (const method of ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'])
      await request(`url: '${url}', method: ${method}`, '{}', { run: newRun({ isDryRun: true }) });
    expect(requests.map(({ method }) => method)).toEqual(['GET']);
  });

  it.each([
    ['method: GET', "needs 'url' or 'urlPath'"],
    ['url: example.test/a', 'must be whole'],
    ["url: 'http://a.test', headerParameters: [{ name: 'A B', value: c }]", 'A header name'],
    ["url: 'http://a.test', pathParameters: [{ name: a }]", "needs 'value' or 'valuePath'"],
    ["url: 'http://a.test', apiConfiguration: api", 'the part after its baseUrl'],
    ["url: 'http://a.test', responseFormat: Base64, paging: { itemsPath: $.a }", 'cannot go with Base64'],
    [
      "url: 'http://a.test', acceptStatus: [404], paging: { itemsPath: $.a }",
      "cannot go with 'acceptStatus'",
    ],
    ["url: 'http://a.test', acceptStatus: [4040]", 'not an HTTP status'],
    ["url: 'http://a.test', method: POST, cacheFor: '00:01:00'", 'keep a POST from being sent'],
  ])('refuses %s at load', async (options, message) => {
    await expect(loadPipeline(`transformations: [${node(options)}]`)).rejects.toThrow(message);
  });
});

describe('redirects', () => {
  const key = 'headerParameters: [{ name: X-Key, value: s3cret }]';

  it('keep the headers within an origin and drop them beyond it', async () => {
    const other = await serve();
    const { url, requests } = await serve(({ url }) => [
      302,
      '',
      { location: url === '/' ? '/b' : other.url },
    ]);
    expect(await request(`url: '${url}', ${key}`)).toBe('{"r":{"n":1.0}}');
    expect([...requests, ...other.requests].map(({ headers }) => headers['x-key'])).toEqual([
      's3cret',
      's3cret',
      undefined,
    ]);
  });

  it.each([
    [307, 'another origin'],
    [301, 'the body would be lost'],
  ])('are refused for a POST after a %d', async (status, reason) => {
    const other = await serve();
    const { url } = await serve(() => [status, '', { location: other.url }]);
    await expect(request(`url: '${url}', method: POST, body: s3cret`)).rejects.toThrow(reason);
    expect(other.requests).toEqual([]);
  });

  it('come to an end', async () => {
    const { url } = await serve(() => [302, '', { location: '/' }]);
    await expect(request(`url: '${url}'`)).rejects.toThrow('more than 20 times');
  });
});

describe('apiConfiguration', () => {
  const call = (url, path) =>
    request(
      "urlPath: $.p, apiConfiguration: API, authHeaderValuePrefix: 'Bearer '",
      JSON.stringify({ p: path }),
      {
        configurations: `api: { BaseUrl: '${url}/v1', ApiKey: a= }`,
      },
    );

  it('gives the base and the key', async () => {
    const { url, requests } = await serve();
    await call(url, '/orders?a=1');
    expect(requests).toMatchObject([{ url: '/v1/orders?a=1', headers: { authorization: 'Bearer a=' } }]);
  });

  it('needs no key', async () => {
    const { url, requests } = await serve();
    await request('url: /a, apiConfiguration: api', '{}', { configurations: `api: { baseUrl: '${url}' }` });
    expect(requests[0].headers).not.toHaveProperty('authorization');
  });

  it('keeps the key below the base', async () => {
    const { url, requests } = await serve();
    for (const path of ['../admin', '%2e%2e/admin', `${url}/v1/a`])
      await expect(call(url, path)).rejects.toThrow('below');
    expect(requests).toEqual([]);
  });
});

describe('paging', () => {
  const pages = () => serve((_, count) => [200, `{"items":${['[1.0,[2]]', '[3]'][count - 1] ?? '[]'}}`]);
  const paged = (url, more = '') =>
    request(`url: '${url}', paging: { itemsPath: $.items, pageSize: 2, ${more} }`);

  it('gathers one array up to a short page', async () => {
    const { url, requests } = await pages();
    expect(await paged(`${url}/?a=b%20c`)).toBe('{"r":[1.0,[2],3]}');
    expect(requests.map(({ url }) => url)).toEqual([
      '/?a=b%20c&page=1&pageSize=2',
      '/?a=b%20c&page=2&pageSize=2',
    ]);
  });

  it('takes null for the default', async () => {
    const { url, requests } = await pages();
    await paged(url, 'stopOnShortPage: null, firstPageNumber: null, pageParameterName: null, maxPages: null');
    expect(requests.map(({ url }) => url)).toEqual(['/?page=1&pageSize=2', '/?page=2&pageSize=2']);
  });

  it('can go on to an empty page', async () => {
    const { url, requests } = await pages();
    await paged(url, 'stopOnShortPage: false, firstPageNumber: 0');
    expect(requests.at(-1).url).toBe('/?page=2&pageSize=2');
  });

  it('fails rather than give a part', async () => {
    await expect(paged((await pages()).url, 'maxPages: 1')).rejects.toThrow('maxPages');
    await expect(paged((await serve()).url)).rejects.toThrow("no JSON array at '$.items' on page 1");
    await expect(paged(`${(await pages()).url}?Page=3`)).rejects.toThrow('which paging sets');
  });
});

describe('onHttpError: LogAndStop', () => {
  const set = (path) => `{ type: SetPrimitiveValue@1, targetPath: ${path}, value: x }`;
  let stop;
  beforeAll(async () => {
    const { url } = await serve(({ url }) => [url === '/2' ? 200 : 500]);
    stop = node(
      `url: '${url}/{k}', pathParameters: [{ name: k, valuePath: $.key }], onHttpError: LogAndStop`,
    );
  });

  it('ends the pipeline with the document as it stands', async () => {
    expect(await runPipeline(`transformations: [${set('$.a')}, ${stop}, ${set('$.b')}]`, '{"key":1}')).toBe(
      '{"key":1,"a":"x"}',
    );
  });

  it('ends only the body that it is in', async () => {
    const inner = `{ type: Group@1, transformations: [${stop}, ${set('$.a')}] }`;
    const yaml = `transformations: [{ type: Group@1, transformations: [${inner}, ${set('$.b')}] }, ${set('$.c')}]`;
    expect(await runPipeline(yaml, '{"key":1}')).toBe('{"key":1,"b":"x","c":"x"}');
  });

  it('leaves a SelectByPath entry without a result', async () => {
    const select = `{ type: SelectByPath@1, selectPath: [{ targetPath: $.copy, transformations: [${stop}] }] }`;
    expect(await runPipeline(`transformations: [${select}]`, '{"key":1}')).toBe('{"key":1}');
  });

  it('leaves a round without a result, unless it is in a body of its own', async () => {
    const loop = (body) =>
      runPipeline(
        `transformations: [{ type: ForEach@1, iterationPath: $, transformations: [${body}] }]`,
        '[1,2,3]',
      );
    expect(await loop(stop)).toBe('[2]');
    expect(await loop(`{ type: Group@1, transformations: [${stop}] }`)).toBe('[1,2,3]');
  });

  it('does not hide bad input', async () => {
    await expect(runPipeline(`transformations: [${stop}]`)).rejects.toThrow("'$.key'");
  });
});

describe('ToWebhook@1', () => {
  const post = (url, settings = {}) =>
    runPipeline(
      `transformations: [{ type: ToWebhook@1, uri: '${url}', apiKey: k, path: $.a }]`,
      '{"a":[1.0]}',
      settings,
    );

  it('posts the value with its key and keeps the document', async () => {
    const { url, requests } = await serve();
    expect(await post(url)).toBe('{"a":[1.0]}');
    expect(requests).toMatchObject([
      {
        method: 'POST',
        body: '[1.0]',
        headers: { xapikey: 'k', 'content-type': 'application/json; charset=utf-8' },
      },
    ]);
  });

  it.each([500, 302])('fails on a %d', async (status) => {
    const { url } = await serve(({ method }) => [
      method === 'POST' ? status : 200,
      '',
      { location: '/login' },
    ]);
    await expect(post(url)).rejects.toThrow(`answered ${status}`);
  });

  it.each([
    ["url: 'URL/hook?sig=1'", '', '/hook?sig=1'],
    ["baseUrl: 'URL/v1'", 'uri: /hook', '/v1/hook'],
  ])('takes its URL from a configuration with %s', async (written, options, expected) => {
    const { url, requests } = await serve();
    await runPipeline(`transformations: [{ type: ToWebhook@1, configuration: hook, ${options} }]`, '{}', {
      configurations: `hook: { ${written.replace('URL', url)}, apiKey: k }`,
    });
    expect(requests).toMatchObject([{ url: expected, headers: { xapikey: 'k' } }]);
  });

  it('sends nothing in a dry run', async () => {
    const { url, requests } = await serve();
    await post(url, { run: newRun({ isDryRun: true }) });
    expect(requests).toEqual([]);
  });
});
