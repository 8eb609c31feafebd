import { codeOf, HandBackError, messageOf, RequestTimeoutError } from '@dataflow-host/common';

/** A send that the bus cannot take now is no fault of its data. */
export function translate(error: unknown): never {
  const code = codeOf(error);
  if (code === 'CLOSED' || code === 'BACKLOG_FULL')
    throw new HandBackError(messageOf(error), { cause: error });
  throw error;
}

/** @param timeoutMs What the caller has allowed, of which the request may have had only the rest. */
export function translateForRequest(error: unknown, timeoutMs: number): never {
  if (error instanceof RequestTimeoutError) throw new RequestTimeoutError(timeoutMs, error.detail);
  translate(error);
}
