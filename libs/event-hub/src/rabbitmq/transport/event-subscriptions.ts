import { ignore, pause } from '@dataflow-host/common';
import {
  type Bus,
  durableExchange,
  type EndpointOptions,
  exchangeExists,
  type MassTransitServer,
} from '@dataflow-host/masstransit';
import type { Coordination } from '../../contract/coordination';
import { RedeliverError } from '../../contract/errors';
import type { PipelineAddress } from '../../contract/messages';
import { pipelineKey } from '../../contract/pipeline-key';
import type { EventHandler, EventOptions, Subscription } from '../../contract/transport';
import { type OrderedPipeline, RecentIds } from '../ordering/ordered-pipeline';
import { OrderedSubscription } from '../ordering/ordered-subscription';
import { EVENT, readData, withoutAccessToken } from '../wire/contracts';
import type { RoutesOf } from '../wire/routes';
import { prefetchFor, withParts } from './subscriptions';

const DEFAULT_RUN_TIMEOUT_MS = 20 * 60_000;
const ASK_AGAIN_MS = 1000;

/** Subscribes to a pipeline's events, in order or not. */
export class EventSubscriptions {
  private readonly ordered = new Map<string, OrderedSubscription>();
  /** They outlive a reload, whose new subscription may get the duplicates. */
  private readonly handled = new Map<string, RecentIds>();
  private lastInquiry: Promise<unknown> = Promise.resolve();
  private readonly abandoned = new AbortController();

  constructor(
    private readonly bus: Bus,
    private readonly server: MassTransitServer,
    private readonly coordination: Coordination,
    private readonly routesOf: RoutesOf,
  ) {}

  subscribe(pipeline: PipelineAddress, handler: EventHandler, options: EventOptions): Subscription {
    const endpoint = this.endpointOptions(pipeline, handler, options);
    if (options.ordering) return this.inOrder(pipeline, endpoint, options);

    let leftovers: Subscription | undefined;
    const closed = new AbortController();
    void this.wasOrdered(pipeline, closed.signal).then((wasOrdered) => {
      if (wasOrdered && !closed.signal.aborted) leftovers = this.inOrder(pipeline, endpoint, options);
    });
    return withParts(this.server.addEndpoint(endpoint), () => {
      closed.abort();
      return [leftovers];
    });
  }

  /** Of the ordered events that this replica holds. */
  countsOf(pipeline: PipelineAddress) {
    return this.ordered.get(pipelineKey(pipeline))?.counts;
  }

  /** Does not wait for runs. */
  abandon(): void {
    this.abandoned.abort();
    for (const subscription of this.ordered.values()) void subscription.close();
  }

  private endpointOptions(
    pipeline: PipelineAddress,
    handler: EventHandler,
    options: EventOptions,
  ): EndpointOptions {
    const { names, topicExchange } = this.routesOf(pipeline);
    return {
      queue: names.events,
      prefetch: prefetchFor(options),
      fastPrefetch: prefetchFor(options) * 4,
      turns: options.runTimeoutMs
        ? { concurrency: options.concurrency, longestMs: longestWaitMs(options) }
        : undefined,
      topology: {
        exchanges: [topicExchange, durableExchange(names.boundMarker)],
        bindings: [{ source: names.topic, routingKey: names.routingKey, queue: names.events }],
      },
      handlers: { [EVENT]: (context) => handler(readData(context, pipeline), context) },
      redelivery: options.redelivery,
      isTransient: (error) => error instanceof RedeliverError,
      redact: withoutAccessToken,
    };
  }

  private inOrder(address: PipelineAddress, endpoint: EndpointOptions, options: EventOptions): Subscription {
    const key = pipelineKey(address);
    const handled = this.handled.get(key) ?? new RecentIds();
    const pipeline: OrderedPipeline = {
      bus: this.bus,
      routes: this.routesOf(address),
      endpoint,
      ordering: options.ordering,
      concurrency: options.concurrency,
      longestWaitMs: longestWaitMs(options),
      handled,
      running: 0,
      lease: (name, work) => this.coordination.lease(address, name, work),
      state: (name) => this.coordination.state(address, name),
    };
    const subscription = new OrderedSubscription(pipeline);
    this.handled.set(key, handled);
    this.ordered.set(key, subscription);
    return subscription;
  }

  /** One inquiry at a time, so that many pipelines cannot use up the connection's channels. */
  private async wasOrdered(pipeline: PipelineAddress, closed: AbortSignal): Promise<boolean> {
    const { orderedMarker } = this.routesOf(pipeline).names;
    const isOver = () => closed.aborted || this.abandoned.signal.aborted;
    for (;;) {
      const inquiry = this.lastInquiry
        .then(() => !isOver() && exchangeExists(this.bus.receiving, orderedMarker))
        .catch(ignore);
      this.lastInquiry = inquiry;
      const answer = await inquiry;
      if (answer !== undefined) return answer && !isOver();
      await pause(ASK_AGAIN_MS, closed);
    }
  }
}

/** The manual asks for a consumer timeout of a quarter more than the longest run. This uses less than that reserve. */
function longestWaitMs({ runTimeoutMs = DEFAULT_RUN_TIMEOUT_MS }: EventOptions): number {
  return Math.min(Math.max(runTimeoutMs / 6, 500), 5 * 60_000);
}
