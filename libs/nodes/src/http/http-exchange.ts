import { STATUS_CODES } from 'node:http';
import { codeOf, messageOf, NotSentError } from '@dataflow-host/common';
import { DataError, type Run } from '@dataflow-host/pipeline';
import { readUpTo } from '../shared/read-up-to';
import type { HttpAnswer } from './http-answer';
import { HttpError, kindOfStatus, retryAfterMs, tooLarge } from './http-error';
import type { HttpRequest } from './http-request';
import { reasonIn } from './refusal-reason';

export interface ExchangeRules {
  readonly timeoutSeconds: number;
  /** What counts as success besides 2xx. */
  readonly acceptStatus: readonly number[];
  /** Without it, the answer's body is not read. */
  readonly maxBytes?: number;
  /** Only the delivery of the body counts, so a 302 is not taken to mean that it arrived. */
  readonly isDelivery?: boolean;
  /** The document names the host, so a name that does not exist is the data's fault and no outage. */
  readonly hasHostFromData?: boolean;
}

export class HttpStatusError extends HttpError {
  constructor(
    request: HttpRequest,
    readonly status: number,
    reason: string,
    waitMs: number,
  ) {
    super('HTTP_STATUS', kindOfStatus(status), request, answered(status) + (reason && `: ${reason}`), waitMs);
  }
}

const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];

/** One attempt, with its redirects. Throws `HttpError` unless it ends with an accepted status. */
export async function exchange(run: Run, first: HttpRequest, rules: ExchangeRules): Promise<HttpAnswer> {
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  const timer = setTimeout(abort, rules.timeoutSeconds * 1000);
  const { signal } = attempt;
  run.signal.addEventListener('abort', abort);
  let request = first;
  try {
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      run.throwIfStopped();
      const { method, url, headers, body } = request;
      const response = await run.outside.fetch(url, { method, headers, body, signal, redirect: 'manual' });
      const { status } = response;
      if (response.ok || rules.acceptStatus.includes(status)) return await read(response, request, rules);
      if (!REDIRECTS.includes(status) || !response.headers.has('location'))
        throw await statusError(response, request);
      await response.body?.cancel();
      request = redirected(request, response, rules);
    }
    throw new HttpError('HTTP_REDIRECT', 'refused', first, `redirected more than ${MOST_REDIRECTS} times`);
  } catch (error) {
    run.throwIfStopped();
    const failure = error instanceof DataError ? error : networkError(error, request, rules, signal.aborted);
    if (request.method === first.method) throw failure;
    // The server has acted, and only pointed to the result. Another attempt would make it act again.
    throw new HttpError(failure.code, 'badAnswer', first, `was redirected, and ${failure.message}`);
  } finally {
    clearTimeout(timer);
    run.signal.removeEventListener('abort', abort);
  }
}

async function read(response: Response, request: HttpRequest, rules: ExchangeRules): Promise<HttpAnswer> {
  const { maxBytes } = rules;
  const { status, body } = response;
  const contentType = response.headers.get('content-type');
  if (maxBytes === undefined || !body) {
    await body?.cancel();
    return { status, bytes: Buffer.alloc(0), contentType };
  }
  const bytes = await readUpTo(maxBytes, body as AsyncIterable<Uint8Array>);
  if (!bytes) throw tooLarge(request, maxBytes);
  return { status, bytes, contentType };
}

async function statusError(response: Response, request: HttpRequest): Promise<HttpError> {
  const { status, headers } = response;
  const reason = await reasonIn(response, request);
  const waitMs = retryAfterMs(headers.get('retry-after') ?? '', headers.get('date') ?? '');
  // An outage is logged whenever its text changes, and a busy server's page may differ each time.
  return new HttpStatusError(request, status, kindOfStatus(status) === 'outage' ? '' : reason, waitMs);
}

function networkError(
  error: unknown,
  request: HttpRequest,
  rules: ExchangeRules,
  isLate: boolean,
): HttpError {
  const [code, outcome] = isLate
    ? ['HTTP_TIMEOUT', `did not answer within ${rules.timeoutSeconds} s`]
    : ['HTTP_UNREACHABLE', `failed: ${messageOf(error)}`];
  if (!(error instanceof NotSentError)) return new HttpError(code, 'answerLost', request, outcome);
  const isUnknownHost = rules.hasHostFromData && codeOf(error.cause) === 'ENOTFOUND';
  return new HttpError(code, isUnknownHost ? 'serverError' : 'outage', request, outcome);
}

/** The request that a redirect asks for. Throws if that is an unsafe one. */
function redirected(request: HttpRequest, { status, headers }: Response, rules: ExchangeRules): HttpRequest {
  const kind = status === 302 || status === 303 ? 'badAnswer' : 'refused';
  const refusal = (reason: string): HttpError =>
    new HttpError('HTTP_REDIRECT', kind, request, `${answered(status)}, which is not followed: ${reason}`);

  const url = URL.parse(headers.get('location')!, request.url.href);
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

function answered(status: number): string {
  return `answered ${status} ${STATUS_CODES[status] ?? ''}`.trim();
}
