import { DataError } from '@dataflow-host/pipeline';
import { type HttpRequest, isIdempotent } from './http-request';

/** What a failed request says about sending it again. */
export type FailureKind =
  /** The server is down or busy, and has not acted on the request. */
  | 'outage'
  /** The server has failed at this request. */
  | 'serverError'
  /** A gateway has given up on the server, which may have acted. */
  | 'gatewayError'
  /** The request was sent and no whole answer came. */
  | 'answerLost'
  /** The server has acted, but its answer is of no use. */
  | 'badAnswer'
  /** The server would refuse the request again. */
  | 'refused';

export const IN_DOUBT = 'It is unknown whether the server has acted on it';

/** The server's doing, or the network's. Names only the origin: any other part of a request may be a secret. */
export class HttpError extends DataError {
  /** @param retryAfterMs The wait that the server asked for. */
  constructor(
    code: string,
    readonly kind: FailureKind,
    request: HttpRequest,
    outcome: string,
    readonly retryAfterMs = 0,
  ) {
    const isInDoubt = (kind === 'answerLost' || kind === 'gatewayError') && !isIdempotent(request);
    const doubt = isInDoubt ? `. ${IN_DOUBT}` : '';
    super(code, `${request.method} ${request.url.origin} ${outcome}${doubt}`, {
      isTransient: !isFinal(kind) && !(isInDoubt && kind === 'answerLost'),
      mayHaveActed: kind === 'gatewayError' || kind === 'answerLost' || kind === 'badAnswer',
    });
  }
}

export function isFinal(kind: FailureKind): boolean {
  return kind === 'refused' || kind === 'badAnswer';
}

export function kindOfStatus(status: number): FailureKind {
  if (status === 429 || status === 503) return 'outage';
  if (status === 502 || status === 504) return 'gatewayError';
  return status >= 500 || status === 408 ? 'serverError' : 'refused';
}

export function tooLarge(request: HttpRequest, maxBytes: number): HttpError {
  const outcome = `answered with more than the limit of ${maxBytes} bytes (maxResponseBytes)`;
  return new HttpError('HTTP_TOO_LARGE', 'badAnswer', request, outcome);
}

/** Retry-After is a number of seconds or a date, which is read by the server's clock. 0 if it is neither. */
export function retryAfterMs(written = '', serverTime = ''): number {
  const now = Date.parse(serverTime) || Date.now();
  const ms = /^[\d.]+$/.test(written) ? Number(written) * 1000 : Date.parse(written) - now;
  return ms > 0 ? ms : 0;
}
