import { collectDefaultMetrics, type Metric, Registry } from 'prom-client';
import type { MetricFamily } from './metric-families';

/** Gauges named as counters, which Prometheus' own lint refuses. Each is the sum of a gauge that stays. */
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `nodejs_active_${kind}_total`);

const processMetrics = new Registry();
collectDefaultMetrics({ register: processMetrics, eventLoopMonitoringPrecision: 20 });
for (const name of MISNAMED) processMetrics.removeSingleMetric(name);

/** The families, after the usual metrics of the process. */
export function prometheusText(families: readonly MetricFamily[]): Promise<string> {
  const registry = Registry.merge([processMetrics]);
  // A registry needs only `name` and `get`. Its own Histogram cannot take buckets that are counted already.
  for (const family of families)
    registry.registerMetric({ name: family.name, get: () => family } as unknown as Metric);
  return registry.metrics();
}
