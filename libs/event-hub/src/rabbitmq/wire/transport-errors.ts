import { codeOf, messageOf } from '@dataflow-host/common';
import { RequestTimeoutError, TooLargeError } from '@dataflow-host/masstransit';
import { CommandTimeoutError, HandBackError, MessageTooLargeError } from '../../contract/errors';

/** Rethrows an error of the transport as the hub's own. */
export function translate(error: unknown): never {
  if (error instanceof TooLargeError) throw new MessageTooLargeError(error.bytes, error.limit);
  const code = codeOf(error);
  if (code === 'CLOSED' || code === 'BACKLOG_FULL')
    throw new HandBackError(messageOf(error), { cause: error });
  throw error;
}

export function translateForRequest(error: unknown, timeoutMs: number): never {
  if (error instanceof RequestTimeoutError) throw new CommandTimeoutError(timeoutMs, error.detail);
  translate(error);
}
