import { messageOf } from '@dataflow-host/common';
import { WebRoutes } from '@dataflow-host/nodes';
import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { HTTP_SETTINGS, type HttpSettings } from './http-settings';

export class ListenError extends Error {
  override readonly name = 'ListenError';
}

/** Opens the port before the pipelines start, so that the probes can answer meanwhile. */
@Injectable()
export class HttpListener implements OnApplicationBootstrap {
  constructor(
    private readonly adapters: HttpAdapterHost,
    private readonly triggers: WebRoutes,
    @Inject(HTTP_SETTINGS) private readonly settings: HttpSettings,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const fastify = this.adapters.httpAdapter.getInstance<FastifyInstance>();
    // Triggers come and go with each reload, and a router's routes are fixed. So they are asked first.
    fastify.server.on('request', (request, response) =>
      this.triggers.middleware(request, response, () => fastify.routing(request, response)),
    );
    const { host, port } = this.settings;
    await fastify.listen({ host, port }).catch((error: unknown) => {
      const message = `Cannot listen on ${host}:${port}; choose another with --port. ${messageOf(error)}`;
      throw new ListenError(message, { cause: error });
    });
  }
}
