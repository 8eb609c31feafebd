export type TransportErrorCode =
  'HANDED_BACK' | 'CLOSED' | 'BACKLOG_FULL' | 'UNREACHABLE' | 'EXPIRED' | 'UNREADABLE' | 'CRASH_LOOP';

export class TransportError extends Error {
  override readonly name = 'TransportError';

  constructor(
    readonly code: TransportErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export class TooLargeError extends Error {
  override readonly name = 'TooLargeError';
  readonly code = 'MESSAGE_TOO_LARGE';

  constructor(
    readonly bytes: number,
    readonly limit: number,
  ) {
    super(`The message has ${bytes} bytes, over the message size limit of ${limit}`);
  }
}

export class RequestTimeoutError extends Error {
  override readonly name = 'RequestTimeoutError';
  readonly code = 'REQUEST_TIMEOUT';

  constructor(
    timeoutMs: number,
    readonly detail?: string,
  ) {
    super(`No reply within ${timeoutMs / 1000} s${detail ? `: ${detail}` : ''}`);
  }
}

/** The consumer of a request threw, and answered with a `Fault<T>`. */
export class RequestFaultError extends Error {
  override readonly name = 'RequestFaultError';
  readonly code = 'REQUEST_FAULT';

  constructor(
    message: string,
    readonly fault: object,
  ) {
    super(message);
  }
}

/** A handler that rejects with this `code` leaves its message in the queue. */
export const HANDED_BACK = 'HANDED_BACK';

export const ReplyCode = { accessRefused: 403, notFound: 404, locked: 405, preconditionFailed: 406 } as const;
