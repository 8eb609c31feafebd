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

export const ReplyCode = { accessRefused: 403, notFound: 404, locked: 405, preconditionFailed: 406 } as const;
