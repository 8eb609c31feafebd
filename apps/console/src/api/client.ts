import type { ApiError } from '@host-api';

const TOKEN_KEY = 'dataflow-host.token';
/** Without it, a host that hangs would leave old figures looking live. */
const READ_TIMEOUT_MS = 8000;
/** Going through many set-aside messages takes a while, and so may a trial. */
export const LONG_TIMEOUT_MS = 120_000;

export class RequestError extends Error {
  constructor(
    message: string,
    /** Absent if nothing answered. */
    readonly status?: number,
  ) {
    super(message);
  }
}

export const pipelinePath = (id: string, rest: string) => `pipelines/${encodeURIComponent(id)}/${rest}`;

export function get<T>(path: string, timeoutMs = READ_TIMEOUT_MS): Promise<T> {
  return request(path, { signal: AbortSignal.timeout(timeoutMs) });
}

export function post<T>(path: string, body: object = {}): Promise<T> {
  return request(path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(LONG_TIMEOUT_MS),
  });
}

/** Keeps the token for this browser tab, once the host has taken it. */
export async function logIn(token: string): Promise<void> {
  await request('overview?brief=true', { signal: AbortSignal.timeout(READ_TIMEOUT_MS) }, token);
  sessionStorage.setItem(TOKEN_KEY, token);
}

async function request<T>(
  path: string,
  init: RequestInit,
  token = sessionStorage.getItem(TOKEN_KEY),
): Promise<T> {
  const headers = new Headers(init.headers);
  if (token) headers.set('authorization', `Bearer ${token}`);
  const unanswered = (): never => {
    const doubt = init.method === 'POST' ? ' It may have done what you asked all the same.' : '';
    throw new RequestError(`The host does not answer.${doubt}`);
  };
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(unanswered);
  const { ok, status } = response;
  if (!response.headers.get('content-type')?.includes('json'))
    throw new RequestError(
      `A proxy or another server answered in place of the host (HTTP ${status}).`,
      status,
    );
  const body: unknown = await response.json().catch(unanswered);
  if (ok) return body as T;
  throw new RequestError(
    (body as Partial<ApiError> | null)?.message ?? `The answer was HTTP ${status}.`,
    status,
  );
}
