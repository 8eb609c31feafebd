import { type CanActivate, type ExecutionContext, HttpException, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AccessPolicy, type Exposure } from '../access/access-policy';

/** Marks a controller that shows no data. All others need full access. */
export const Exposes = Reflector.createDecorator<Exposure>();

@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly access: AccessPolicy,
    private readonly reflector: Reflector,
  ) {}

  canActivate(context: ExecutionContext): boolean {
    const http = context.switchToHttp();
    const exposure = this.reflector.get(Exposes, context.getClass()) ?? 'data';
    const refusal = this.access.refusal(http.getRequest<FastifyRequest>().headers, exposure);
    if (!refusal) return true;
    http.getResponse<FastifyReply>().headers(refusal.headers);
    throw new HttpException(refusal.message, refusal.statusCode);
  }
}
