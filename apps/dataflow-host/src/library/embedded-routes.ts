import { WebRoutes } from '@dataflow-host/nodes';
import { Inject, Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { AccessPolicy } from '../access/access-policy';
import { DATAFLOW_OPTIONS, type DataflowOptions } from './dataflow-options';

/** Serves HTTP triggers through the server of the user's app. */
@Injectable()
export class EmbeddedRoutes extends WebRoutes {
  constructor(
    @Inject(DATAFLOW_OPTIONS) options: DataflowOptions,
    access: AccessPolicy,
    private readonly adapters: HttpAdapterHost,
  ) {
    super(access, options);
    // As early as can be, since Nest's body parsers would consume the request and change its numbers.
    adapters.init$.subscribe(() => void adapters.httpAdapter?.use(this.middleware));
  }

  override add(route: Parameters<WebRoutes['add']>[0]): void {
    if (!this.adapters.httpAdapter)
      throw new Error('FromHttpRequest@1 needs an HTTP server: create the app with NestFactory.create');
    super.add(route);
  }
}
