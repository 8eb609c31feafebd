import { DataflowHost } from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { Controller, Get, ServiceUnavailableException } from '@nestjs/common';
import { type HealthCheckResult, HealthCheckService, HealthIndicatorService } from '@nestjs/terminus';

@Controller()
export class HealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly indicators: HealthIndicatorService,
    private readonly host: DataflowHost,
    private readonly hub: EventHub,
  ) {}

  @Get('healthz/live')
  live(): { status: string } {
    return { status: 'ok' };
  }

  @Get('healthz/ready')
  ready(): { status: string } {
    const reason = this.host.whyNotReady;
    if (reason) throw new ServiceUnavailableException({ status: 'error', reason });
    return { status: 'ok' };
  }

  @Get('health')
  report(): Promise<HealthCheckResult> {
    const indicate = (key: string, isUp: boolean, details: object) => () =>
      isUp ? this.indicators.check(key).up({ ...details }) : this.indicators.check(key).down({ ...details });
    const { status } = this.hub;
    return this.health.check([
      indicate('broker', status.state === 'connected', status),
      ...this.host.pipelines.map(({ definition, status }) =>
        indicate(definition.name, status.state === 'running' || status.state === 'standing-by', status),
      ),
    ]);
  }
}
