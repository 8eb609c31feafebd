import type { ApiError } from '@host-api';

const TOKEN_KEY = 'dataflow-host.token';
/** Without it, a host that hangs would leave old figures looking live. */
const READ_TIMEOUT_MS = 8000;

export class RequestError extends Error {
  constructor(
    message: string,
    /** Absent if nothing answered. */
    readonly status?: number,
    readonly hadToken = false,
  ) {
    super(message);
  }
}

/** Kept for this browser tab only. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value: string) => sessionStorage.setItem(TOKEN_KEY, value),
};

export const pipelinePath = (id: string, rest: string) => `pipelines/${encodeURIComponent(id)}/${rest}`;

export function get<T>(path: string): Promise<T> {
  return request(path, { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });
}

export function post<T>(path: string, body: object = {}): Promise<T> {
  return request(path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
}

async function request<T>(path: string, init: RequestInit): Promise<T> {
  const headers = new Headers(init.headers);
  if (token.get()) headers.set('authorization', `Bearer ${token.get()}`);
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(() => {
    throw new RequestError('The host does not answer.');
  });
  if (response.ok) return (await response.json()) as T;
  // A proxy in front of the host answers in its own format.
  const error = (await response.json().catch(() => undefined)) as ApiError | undefined;
  throw new RequestError(
    error?.message ?? `The answer was HTTP ${response.status}.`,
    response.status,
    headers.has('authorization'),
  );
}
