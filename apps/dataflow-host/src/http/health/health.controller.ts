import type { IncomingHttpHeaders } from 'node:http';
import { Controller, Get, Headers, ServiceUnavailableException } from '@nestjs/common';
import { type HealthCheckResult, HealthCheckService, type HealthIndicatorFunction } from '@nestjs/terminus';
import { AccessPolicy } from '../../access/access-policy';
import { Exposes } from '../../access/access.guard';
import { DataflowHealthIndicator } from './dataflow.health';

/** Reasons name servers and files, so a caller without full access gets the status alone. */
@Controller()
@Exposes('figures')
export class HealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly dataflows: DataflowHealthIndicator,
    private readonly access: AccessPolicy,
  ) {}

  /** Terminus fails every check during a shutdown, but a host that is finishing its runs is alive. */
  @Get('healthz/live')
  live(): object {
    return { status: 'ok' };
  }

  @Get('healthz/ready')
  ready(@Headers() headers: IncomingHttpHeaders): Promise<object> {
    return this.check(headers, [() => this.dataflows.isReady()], ({ status, error }) => ({
      status,
      reason: error?.host?.reason as string | undefined,
    }));
  }

  @Get('health')
  report(@Headers() headers: IncomingHttpHeaders): Promise<object> {
    const { dataflows } = this;
    return this.check(headers, [
      () => dataflows.isReady(),
      () => dataflows.broker(),
      () => dataflows.outbox(),
      () => dataflows.controller(),
      () => dataflows.pipelines(),
    ]);
  }

  private async check(
    headers: IncomingHttpHeaders,
    indicators: HealthIndicatorFunction[],
    present = (result: HealthCheckResult): object => result,
  ): Promise<object> {
    const result = await this.health.check(indicators).catch((error: unknown) => {
      if (error instanceof ServiceUnavailableException) return error.getResponse() as HealthCheckResult;
      throw error;
    });
    const body = this.access.refusal(headers) ? { status: result.status } : present(result);
    if (result.status !== 'ok') throw new ServiceUnavailableException(body);
    return body;
  }
}
