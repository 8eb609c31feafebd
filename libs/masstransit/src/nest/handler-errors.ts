import { type ArgumentsHost, HttpException, HttpStatus } from '@nestjs/common';
import { BaseRpcExceptionFilter, RpcException } from '@nestjs/microservices';
import { throwError } from 'rxjs';
import { MassTransitContext } from './masstransit.context';

const PASSING_STATUSES: number[] = [HttpStatus.REQUEST_TIMEOUT, HttpStatus.TOO_MANY_REQUESTS];
let isInstalled = false;

/**
 * Nest replaces every error but an `RpcException` with "Internal server error" before a transport sees it, and gives a
 * transport no way to add a filter. So its default filter is wrapped, for the messages of this transport only.
 * An application's own filters still come first.
 */
export function keepHandlerErrors(): void {
  if (isInstalled) return;
  isInstalled = true;
  const { prototype } = BaseRpcExceptionFilter;
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is called with its `this` below.
  const original = prototype.catch;
  prototype.catch = function (exception: unknown, host: ArgumentsHost) {
    // It also logs the error.
    const replaced = original.call(this, exception, host);
    const isOurs = host?.getArgByIndex(1) instanceof MassTransitContext;
    return isOurs && !(exception instanceof RpcException)
      ? throwError(() => withReason(exception))
      : replaced;
  };
}

/** A pipe or a guard that refuses a message would refuse it again. */
export function isTransientByDefault(error: unknown): boolean {
  if (!(error instanceof HttpException)) return true;
  return error.getStatus() >= 500 || PASSING_STATUSES.includes(error.getStatus());
}

/** `ValidationPipe` keeps its findings in the response, and says only "Bad Request Exception". */
function withReason(exception: unknown): unknown {
  if (!(exception instanceof HttpException)) return exception;
  const { message } = exception.getResponse() as { message?: unknown };
  if (Array.isArray(message)) exception.message = message.join('; ');
  return exception;
}
