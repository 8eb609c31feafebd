import { ignore, webFetch } from '@dataflow-host/common';
import { describeFetchFailure } from '../fetch-failure';

const TIMEOUT_MS = 15_000;
const LONGEST_REASON = 300;

export type Fetch = (url: URL, init: RequestInit) => Promise<Response>;

/** No token could be had. */
export class TokenError extends Error {
  override readonly name = 'TokenError';
  readonly code = 'TOKEN_UNAVAILABLE';
  /** Of the server's refusal, if that is the cause. */
  readonly status?: number;
  readonly retryAfter?: string;

  /** @param isTransient The server was away or busy, as opposed to refusing the client. */
  constructor(
    message: string,
    readonly isTransient: boolean,
    options?: ErrorOptions & { response?: Response },
  ) {
    super(message, options);
    this.status = options?.response?.status;
    this.retryAfter = options?.response?.headers.get('retry-after') ?? undefined;
  }
}

/** One request to an identity server. Resolves with the JSON object that it answers with. */
export async function askIdentityServer(
  url: URL,
  init: RequestInit,
  send: Fetch = webFetch,
): Promise<Record<string, unknown>> {
  const server = `The identity server at ${url.origin}${url.pathname}`;
  let response: Response;
  try {
    response = await send(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
  } catch (cause) {
    throw new TokenError(`${server} cannot be reached: ${describeFetchFailure(cause)}`, true, { cause });
  }
  const body = (await response.json().catch(ignore)) as Record<string, unknown> | undefined;
  const { ok, status } = response;
  if (ok && body) return body;
  if (ok) throw new TokenError(`${server} did not answer with JSON`, false);

  const said = [body?.error, body?.error_description].filter((part) => typeof part === 'string').join(': ');
  const reason = said && ` (${said.slice(0, LONGEST_REASON)})`;
  const advice = body?.error === 'invalid_client' ? '. Check the client id and the client secret' : '';
  throw new TokenError(`${server} answered ${status}${reason}${advice}`, status === 429 || status >= 500, {
    response,
  });
}
