import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { TerminusModule } from '@nestjs/terminus';
import { AccessGuard } from './access.guard';
import { OverviewController } from './api/overview.controller';
import { PipelineController } from './api/pipeline.controller';
import { ConsoleController } from './console.controller';
import { HealthController } from './health.controller';
import { MetricsController } from './metrics/metrics.controller';

@Module({
  imports: [TerminusModule.forRoot({ logger: false })],
  controllers: [
    HealthController,
    MetricsController,
    OverviewController,
    PipelineController,
    ConsoleController,
  ],
  providers: [{ provide: APP_GUARD, useClass: AccessGuard }],
})
export class HttpModule {}
