import { Module } from '@nestjs/common';
import { TerminusModule } from '@nestjs/terminus';
import { DataflowHealthIndicator } from './dataflow.health';
import { HealthController } from './health.controller';

/** The probes at `/healthz/live` and `/healthz/ready`, and the full report at `/health`. */
@Module({
  imports: [TerminusModule.forRoot({ logger: false })],
  controllers: [HealthController],
  providers: [DataflowHealthIndicator],
})
export class DataflowHealthModule {}
