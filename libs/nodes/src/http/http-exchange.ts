import { STATUS_CODES } from 'node:http';
import { messageOf } from '@dataflow-host/common';
import { DataError, type Run } from '@dataflow-host/pipeline';
import { readUpTo } from '../shared/read-up-to';

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Headers;
  readonly body?: string;
}

export interface HttpAnswer {
  readonly bytes: Buffer;
  readonly contentType: string | null;
}

export interface ExchangeRules {
  readonly timeoutSeconds: number;
  /** Without it, the answer's body is not read. */
  readonly maxBytes?: number;
  /** Only the delivery of the body counts, so a 302 is not taken to mean that it arrived. */
  readonly isDelivery?: boolean;
}

/** The server's doing, or the network's. Names only the origin: any other part of a request may be a secret. */
export class HttpError extends DataError {
  constructor(
    code: string,
    { method, url }: HttpRequest,
    outcome: string,
    /** Present if another attempt may succeed: the wait that the server asked for, or 0. */
    readonly retryAfterSeconds?: number,
  ) {
    super(code, `${method} ${url.origin} ${outcome}`);
  }
}

const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];

/** One attempt, with its redirects. Throws `HttpError` unless it ends with a 2xx status. */
export async function exchange(run: Run, first: HttpRequest, rules: ExchangeRules): Promise<HttpAnswer> {
  const attempt = new AbortController();
  const timer = setTimeout(() => attempt.abort(), rules.timeoutSeconds * 1000);
  const signal = AbortSignal.any([run.signal, attempt.signal]);
  let request = first;
  try {
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const { method, url, headers, body } = request;
      const response = await run.outside.fetch(url, { method, headers, body, signal, redirect: 'manual' });
      if (response.ok) return await read(response, request, rules);
      await response.body?.cancel();
      request = redirected(request, response, rules);
    }
    throw new HttpError('HTTP_REDIRECT', first, `redirected more than ${MOST_REDIRECTS} times`);
  } catch (error) {
    run.throwIfStopped();
    if (error instanceof DataError) throw error;
    if (attempt.signal.aborted)
      throw new HttpError('HTTP_TIMEOUT', request, `did not answer within ${rules.timeoutSeconds} s`, 0);
    throw new HttpError('HTTP_UNREACHABLE', request, `failed: ${networkReason(error)}`, 0);
  } finally {
    clearTimeout(timer);
  }
}

async function read(response: Response, request: HttpRequest, rules: ExchangeRules): Promise<HttpAnswer> {
  const { maxBytes } = rules;
  const { body } = response;
  const contentType = response.headers.get('content-type');
  if (maxBytes === undefined || !body) {
    await body?.cancel();
    return { bytes: Buffer.alloc(0), contentType };
  }
  const bytes = await readUpTo(maxBytes, body as AsyncIterable<Uint8Array>);
  if (!bytes) throw tooLarge(request, maxBytes);
  return { bytes, contentType };
}

export function tooLarge(request: HttpRequest, maxBytes: number): HttpError {
  const outcome = `answered with more than the limit of ${maxBytes} bytes (maxResponseBytes)`;
  return new HttpError('HTTP_TOO_LARGE', request, outcome);
}

/** The request that an answer other than 2xx asks for. Throws if it asks for none, or for an unsafe one. */
function redirected(request: HttpRequest, { status, headers }: Response, rules: ExchangeRules): HttpRequest {
  const answered = `answered ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  const location = headers.get('location');
  if (location === null || !REDIRECTS.includes(status)) {
    const mayPass = status >= 500 || status === 408 || status === 429;
    const wait = mayPass ? Number(headers.get('retry-after')) || 0 : undefined;
    throw new HttpError('HTTP_STATUS', request, answered, wait);
  }
  const refusal = (reason: string): HttpError =>
    new HttpError('HTTP_REDIRECT', request, `${answered}, which is not followed: ${reason}`);

  const url = URL.parse(location, request.url.href);
  if (!url || url.username || url.password || !['https:', request.url.protocol].includes(url.protocol))
    throw refusal('the new address is malformed or less secure');
  const becomesGet = status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST';
  if (becomesGet && (status === 301 || (status === 302 && rules.isDelivery)))
    throw refusal(`the body would be lost. Use the new address at ${url.origin}`);
  const [method, body] = becomesGet ? ['GET', undefined] : [request.method, request.body];

  if (url.origin === request.url.origin) return { method, url, headers: request.headers, body };
  if (body !== undefined) throw refusal(`the body would go to another origin, ${url.origin}`);
  // Any header may hold a credential.
  return { method, url, headers: new Headers() };
}

/** `fetch` says only "fetch failed", and keeps the reason in the cause. */
function networkReason(error: unknown): string {
  const { cause = error } = error as Error;
  return messageOf(cause);
}
