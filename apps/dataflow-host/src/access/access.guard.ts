import type { IncomingMessage } from 'node:http';
import {
  applyDecorators,
  type CanActivate,
  type ExecutionContext,
  HttpException,
  Injectable,
  UseGuards,
} from '@nestjs/common';
import { HttpAdapterHost, Reflector } from '@nestjs/core';
import { AccessPolicy, type Exposure } from './access-policy';

const SAFE_HEADERS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
};

const ExposureOf = Reflector.createDecorator<Exposure>();

@Injectable()
class AccessGuard implements CanActivate {
  constructor(
    private readonly access: AccessPolicy,
    private readonly reflector: Reflector,
    private readonly adapters: HttpAdapterHost,
  ) {}

  canActivate(context: ExecutionContext): boolean {
    const http = context.switchToHttp();
    const exposure = this.reflector.get(ExposureOf, context.getClass());
    const refusal = this.access.refusal(http.getRequest<IncomingMessage>().headers, exposure);
    for (const [name, value] of Object.entries({ ...SAFE_HEADERS, ...refusal?.headers }))
      this.adapters.httpAdapter.setHeader(http.getResponse(), name, value);
    if (refusal) throw new HttpException(refusal.message, refusal.statusCode);
    return true;
  }
}

/** Guards a controller by what it gives away. The guard is not global, since the app may be a user's. */
export function Exposes(exposure: Exposure): ClassDecorator {
  return applyDecorators(ExposureOf(exposure), UseGuards(AccessGuard));
}
