import { Logger } from '@nestjs/common';

const PROTOCOLS = ['http/protobuf', 'http/json'];

/**
 * Traces runs if the standard OTEL_* variables ask for it, and only then loads OpenTelemetry. Gives the way
 * to send the last spans. Settings that cannot be met are no reason to stop the data.
 */
export async function startTracing(): Promise<(() => Promise<void>) | undefined> {
  const setting = (name: string): string | undefined =>
    process.env[`OTEL_${name}`]?.trim().toLowerCase() || undefined;
  const otlp = (name: string): string | undefined =>
    setting(`EXPORTER_OTLP_TRACES_${name}`) ?? setting(`EXPORTER_OTLP_${name}`);
  const exporters = setting('TRACES_EXPORTER')?.split(/\s*,\s*/) ?? [otlp('ENDPOINT') ? 'otlp' : 'none'];
  if (setting('SDK_DISABLED') === 'true' || exporters.includes('none')) return undefined;

  const protocol = otlp('PROTOCOL') ?? 'http/protobuf';
  if (!exporters.includes('otlp') || !PROTOCOLS.includes(protocol)) {
    const asked = exporters.includes('otlp') ? protocol : exporters.join();
    new Logger('Tracing').warn(
      `Off, as '${asked}' is not supported. Use otlp with ${PROTOCOLS.join(' or ')}.`,
    );
    return undefined;
  }
  return (await import('./run-spans')).traceRuns(protocol);
}
