import { Controller, Get, Header } from '@nestjs/common';
import { collectDefaultMetrics, type Metric, Registry } from 'prom-client';
import { Exposes } from '../access.guard';
import { Observed } from '../observed';
import { metricFamilies } from './metric-families';

/** Gauges named as counters, which Prometheus' own lint refuses. Each is the sum of a gauge that stays. */
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `nodejs_active_${kind}_total`);

@Controller('metrics')
@Exposes('figures')
export class MetricsController {
  private processMetrics?: Registry;

  constructor(private readonly observed: Observed) {}

  /** Runs keep plain counts. They become metrics only here, so a scrape is all that metrics cost. */
  @Get()
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  async scrape(): Promise<string> {
    const registry = Registry.merge([(this.processMetrics ??= processMetrics())]);
    for (const family of metricFamilies(this.observed, await this.observed.pipelinesWithFigures())) {
      // A registry needs only `name` and `get`. Its own Histogram cannot take buckets that are counted already.
      registry.registerMetric({ name: family.name, get: () => family } as unknown as Metric);
    }
    return registry.metrics();
  }
}

function processMetrics(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 20 });
  for (const name of MISNAMED) register.removeSingleMetric(name);
  return register;
}
