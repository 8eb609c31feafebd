import { pipeline, type Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflate } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { ignore, messageOf } from './errors';

const USUAL_HEADERS = { accept: '*/*', 'accept-encoding': 'gzip, deflate', 'user-agent': 'dataflow-host' };
const MOST_DISCARDED_BYTES = 128 * 1024;
const LONGEST_DISCARD_MS = 1000;
const STATUSES_WITHOUT_BODY = [204, 205, 304];
const DECOMPRESSORS = new Map<string | undefined, () => Transform>([
  ['gzip', createGunzip],
  ['deflate', createInflate],
  ['br', createBrotliDecompress],
]);

/** The request failed before any of it was written, so the server cannot have acted on it. */
export class NotSentError extends Error {
  override readonly name = 'NotSentError';
}

let agent: Promise<Dispatcher> | undefined;

/**
 * `fetch` without the rules that are made for browsers: any port and any header will do, and only `signal` limits
 * the time. It goes through the proxy that the environment names, and follows no redirect.
 */
export async function webFetch(url: URL | string, init: RequestInit = {}): Promise<Response> {
  const { origin, pathname, search } = new URL(url);
  const headers = new Headers(init.headers);
  let isSent = false;
  try {
    const dispatcher = (await (agent ??= newAgent())).compose(onSending(() => (isSent = true)));
    const answer = await dispatcher.request({
      origin,
      path: pathname + search,
      method: init.method ?? 'GET',
      body: await bodyOf(init.body, headers),
      headers: { ...USUAL_HEADERS, ...Object.fromEntries(headers) },
      signal: init.signal,
    });
    return responseOf(answer, init.method !== 'HEAD');
  } catch (error) {
    throw isSent ? error : new NotSentError(messageOf(error), { cause: error });
  }
}

async function newAgent(): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = await import('undici');
  return new EnvHttpProxyAgent({
    httpProxy: proxyIn('http_proxy'),
    httpsProxy: proxyIn('https_proxy'),
    // Proxies commonly allow CONNECT to port 443 alone.
    proxyTunnel: false,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
}

/** As in .NET and curl, ALL_PROXY is the fallback and the scheme may be left out. */
function proxyIn(variable: string): string | undefined {
  const { env } = process;
  const proxy = env[variable] || env[variable.toUpperCase()] || env.all_proxy || env.ALL_PROXY;
  const url = proxy && proxy.replace(/^(?!\w+:\/\/)/, 'http://');
  // It may hold a password, so it is not repeated.
  if (url && !URL.canParse(url))
    throw new Error(`The proxy in ${variable.toUpperCase()} or ALL_PROXY is not a URL`);
  return url;
}

/** undici starts a request when it has a connection, just before it writes. */
function onSending(notify: () => void): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) =>
    dispatch(options, {
      onRequestStart(controller, context) {
        handler.onRequestStart?.(controller, context);
        if (!controller.aborted) notify();
      },
      onResponseStart: handler.onResponseStart?.bind(handler),
      onResponseData: handler.onResponseData?.bind(handler),
      onResponseEnd: handler.onResponseEnd?.bind(handler),
      onResponseError: handler.onResponseError?.bind(handler),
    });
}

/** A form or a blob also gives `headers` its content type. */
async function bodyOf(body: RequestInit['body'], headers: Headers): Promise<string | Buffer | undefined> {
  if (!body || typeof body === 'string') return body ?? undefined;
  const encoded = new Response(body);
  const type = encoded.headers.get('content-type');
  if (type && !headers.has('content-type')) headers.set('content-type', type);
  return Buffer.from(await encoded.arrayBuffer());
}

function responseOf(answer: Dispatcher.ResponseData, mayHaveBody: boolean): Response {
  const { statusCode: status, body } = answer;
  const headers = Object.entries(answer.headers).flatMap(([name, values = []]) =>
    [values].flat().map((value): [string, string] => [name, value]),
  );
  if (!mayHaveBody || STATUSES_WITHOUT_BODY.includes(status) || answer.headers['content-length'] === '0') {
    discard(body);
    return new Response(null, { status, headers });
  }
  const decompress = DECOMPRESSORS.get(answer.headers['content-encoding']?.toString().toLowerCase());
  const plain = decompress ? pipeline(body, decompress(), ignore) : body;
  let chunks: AsyncIterator<Uint8Array, undefined> | undefined;
  plain.on('error', ignore);
  const stream = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        chunks ??= plain[Symbol.asyncIterator]() as NonNullable<typeof chunks>;
        const { value } = await chunks.next();
        if (value) controller.enqueue(value);
        else controller.close();
      },
      cancel: () => (chunks || decompress ? void plain.destroy() : discard(body)),
    },
    { highWaterMark: 0 },
  );
  return new Response(stream, { status, headers });
}

/** Reads a short body to its end, so that the connection can be used again. */
function discard(body: Dispatcher.ResponseData['body']): void {
  body.dump({ limit: MOST_DISCARDED_BYTES, signal: AbortSignal.timeout(LONGEST_DISCARD_MS) }).catch(ignore);
}
