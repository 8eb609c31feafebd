import { forEachAtMost, ignore } from '@dataflow-host/common';
import { type Bus, declare, durableExchange, exchangeExists } from '@dataflow-host/masstransit';
import type { PipelineAddress } from '../../contract/messages';
import type { PauseStore } from '../../contract/pauses';
import type { RoutesOf } from '../wire/routes';

const CHECKS_AT_ONCE = 8;

/**
 * A paused pipeline has a durable exchange, which any number of replicas can ask for at once. The broker logs
 * an error for each one that is missing, so a second exchange tells whether the tenant ever had a pause.
 */
export class BrokerPauseStore implements PauseStore {
  readonly needsPolling = false;

  constructor(
    private readonly bus: Bus,
    private readonly routesOf: RoutesOf,
    private readonly copy: PauseStore,
  ) {}

  async read(pipelines: readonly PipelineAddress[]): Promise<Set<PipelineAddress>> {
    const exists = (exchange: string) => exchangeExists(this.bus.receiving, exchange);
    const tenants = new Map<string, Promise<boolean>>();
    const paused = new Set<PipelineAddress>();
    await forEachAtMost(CHECKS_AT_ONCE, pipelines, async (pipeline) => {
      const { pausedMarker, anyPausedMarker } = this.routesOf(pipeline).names;
      if (!tenants.has(anyPausedMarker)) tenants.set(anyPausedMarker, exists(anyPausedMarker));
      if ((await tenants.get(anyPausedMarker)) && (await exists(pausedMarker))) paused.add(pipeline);
    });
    const copied = await this.copy.read(pipelines);
    for (const pipeline of pipelines)
      if (paused.has(pipeline) !== copied.has(pipeline))
        await this.copy.write(pipeline, paused.has(pipeline)).catch(ignore);
    return paused;
  }

  readLastKnown(pipelines: readonly PipelineAddress[]): Promise<Set<PipelineAddress>> {
    return this.copy.read(pipelines);
  }

  write(pipeline: PipelineAddress, isPaused: boolean): Promise<void> {
    const { pausedMarker, anyPausedMarker } = this.routesOf(pipeline).names;
    const exchanges = [durableExchange(anyPausedMarker), durableExchange(pausedMarker)];
    return this.bus.receiving.use(async ({ raw }) => {
      await (isPaused ? declare(raw, { exchanges }) : raw.deleteExchange(pausedMarker));
    });
  }
}
