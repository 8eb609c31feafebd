import { once } from 'node:events';
import {
  type CustomTransportStrategy,
  type MessageHandler as NestHandler,
  Server,
} from '@nestjs/microservices';
import { lastValueFrom } from 'rxjs';
import type { ConnectionState } from '../broker/broker-connection';
import { Bus } from '../bus/bus';
import {
  checkPolicy,
  type EndpointOptions,
  type FailurePolicy,
  type MessageHandler,
} from '../receive/endpoint-options';
import { ReceiveEndpoint } from '../receive/receive-endpoint';
import { FAULT_TYPE, MessageTypes } from '../wire/message-type';
import { isTransientByDefault, keepHandlerErrors } from './handler-errors';
import { MassTransitContext } from './masstransit.context';
import { type TransportOptions, typeDestination, typeExchange } from './transport-options';

export type MassTransitServerOptions = TransportOptions &
  FailurePolicy & {
    /** The queue for the app's `@EventPattern` and `@MessagePattern` handlers. */
    readonly queue?: string;
    readonly prefetch?: number;
  };

/** MassTransit's own default on a small machine. */
const DEFAULT_PREFETCH = 16;
/** With a second between them, that is five minutes. */
const DEFAULT_MAX_HAND_BACKS = 300;

/** A Nest transport strategy whose patterns are .NET message types. */
export class MassTransitServer
  extends Server<Record<ConnectionState, () => void>, ConnectionState>
  implements CustomTransportStrategy
{
  override transportId = Symbol('MassTransit');
  private readonly bus: Bus;
  private readonly endpoints = new Set<ReceiveEndpoint>();

  constructor(private readonly options: MassTransitServerOptions) {
    super();
    checkPolicy(options);
    this.bus = 'bus' in options ? options.bus : new Bus(options);
    this.bus.onChange(() => this._status$.next(this.bus.status.state));
  }

  /** Calls back once the queue is being consumed, however long the broker takes to appear. */
  listen(callback: (error?: unknown) => void): void {
    this.consumeForHandlers().then(() => callback(), callback);
  }

  /** Consumes a further queue, at any time. Its handlers are plain functions, outside Nest's pipeline. */
  addEndpoint(options: EndpointOptions): ReceiveEndpoint {
    checkPolicy(options);
    const endpoint = new ReceiveEndpoint(this.bus, options);
    this.endpoints.add(endpoint);
    return endpoint.on('change', () => endpoint.state === 'closed' && this.endpoints.delete(endpoint));
  }

  /** Lets running handlers finish. */
  async close(): Promise<void> {
    await Promise.all([...this.endpoints].map((endpoint) => endpoint.close()));
    if (!('bus' in this.options)) await this.bus.close();
  }

  /** Leaves unfinished messages to the broker. */
  async abandon(): Promise<void> {
    await Promise.all([...this.endpoints].map((endpoint) => endpoint.abandon()));
    if (!('bus' in this.options)) await this.bus.close();
  }

  on<State extends ConnectionState>(state: State, callback: () => void): void {
    this.status.subscribe((current) => current === state && callback());
  }

  unwrap<T = Bus>(): T {
    return this.bus as T;
  }

  private async consumeForHandlers(): Promise<void> {
    const { queue, prefetch = DEFAULT_PREFETCH } = this.options;
    const patterns = [...this.getHandlers()];
    if (patterns.length === 0) return;
    if (!queue) throw new Error('MassTransitServer needs the option "queue" to serve message patterns');
    keepHandlerErrors();
    const {
      retry,
      redelivery,
      isTransient = isTransientByDefault,
      maxHandBacks = DEFAULT_MAX_HAND_BACKS,
    } = this.options;
    const exchanges = patterns.map(([type]) => typeExchange(type, this.options));
    const endpoint = this.addEndpoint({
      queue,
      prefetch,
      retry,
      redelivery,
      isTransient,
      maxHandBacks,
      handlers: Object.fromEntries(patterns.map(([type, handler]) => [type, this.adapt(type, handler)])),
      topology: { exchanges, bindings: exchanges.map(({ name }) => ({ source: name, exchange: queue })) },
      faultsTo: (faultType) => typeDestination(faultType, [FAULT_TYPE], this.options, 'drop'),
    });
    while (endpoint.state === 'starting') await once(endpoint, 'change');
  }

  private adapt(type: string, handler: NestHandler): MessageHandler {
    const responseType: unknown = handler.extras?.responseType;
    if (!handler.isEventHandler && typeof responseType !== 'string') {
      throw new Error(
        `@MessagePattern('${type}') needs { responseType: 'Namespace:Name' } as its second argument`,
      );
    }
    const types = handler.isEventHandler ? undefined : new MessageTypes(String(responseType));
    const options = { ...this.options, bus: this.bus };
    return (consume) =>
      new Promise((resolve, reject) => {
        const context = new MassTransitContext([consume, type], options);
        const handle = async () => {
          const results = this.transformToObservable(await handler(consume.envelope.message, context));
          const result: unknown = await lastValueFrom(results, { defaultValue: undefined });
          await context.allSent();
          if (types)
            consume.respond({ types, json: JSON.stringify(result ?? {}) }, undefined, consume.correlation);
        };
        this.onProcessingStartHook(this.transportId, context, () =>
          handle()
            .finally(() => this.onProcessingEndHook?.(this.transportId, context))
            .then(resolve, reject),
        );
      });
  }
}
