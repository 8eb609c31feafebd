import { ClientProxy, type ReadPacket, type WritePacket } from '@nestjs/microservices';
import type { ConnectionState } from '../broker/broker-connection';
import type { Cancellation } from '../broker/open-channel';
import { Bus } from '../bus';
import { TransportError } from '../errors';
import { type Destination, destination } from '../send/destination';
import { Requester } from '../send/requester';
import { parseAddress } from '../wire/address';
import type { Envelope, OutgoingMessage } from '../wire/envelope';
import type { JsonObject } from '../wire/fields';
import { MessageTypes } from '../wire/message-type';
import { type TransportOptions, typeDestination } from './transport-options';

/** The long form of a pattern. The short form is the message type alone. */
export interface MassTransitPattern {
  readonly type: string;
  /** Further types that the message counts as. */
  readonly baseTypes?: readonly string[];
  /** Such as `queue:orders`. Without one, the message is published by its type. */
  readonly address?: string;
  readonly headers?: JsonObject;
  /** How long to wait for the response to a request, or for the confirm of an event. */
  readonly timeoutMs?: number;
}

const DEFAULT_TIMEOUT_MS = 30_000;

/** A Nest client whose patterns are .NET message types: `emit` publishes or sends, and `send` requests. */
export class MassTransitClient extends ClientProxy<Record<ConnectionState, () => void>, ConnectionState> {
  private readonly bus: Bus;
  private requester?: Requester;
  private closed = false;

  constructor(private readonly options: TransportOptions) {
    super();
    this.bus = 'bus' in options ? options.bus : new Bus(options);
    this.bus.onChange(() => this._status$.next(this.bus.status.state));
  }

  /** Does not wait for the broker: each message does, within its own time limit. */
  connect(): Promise<void> {
    return Promise.resolve();
  }

  /** Resolves on the broker's confirm, with whether the message reached a queue. */
  deliver(to: Destination, message: OutgoingMessage, signal?: Cancellation): Promise<boolean> {
    return this.bus.publisher.send(to, this.bus.frame(message), signal);
  }

  /** Rejects with `RequestTimeoutError` or `RequestFaultError`. */
  request(to: Destination, message: OutgoingMessage, timeoutMs: number): Promise<Envelope> {
    if (this.closed) return Promise.reject(new TransportError('CLOSED', 'The client is closed'));
    return (this.requester ??= new Requester(this.bus)).request(to, message, timeoutMs);
  }

  async close(): Promise<void> {
    this.closed = true;
    this.requester?.close();
    if (!('bus' in this.options)) await this.bus.close();
  }

  override on<State extends ConnectionState>(state: State, callback: () => void): void {
    this.status.subscribe((current) => current === state && callback());
  }

  unwrap<T = Bus>(): T {
    return this.bus as T;
  }

  protected publish(packet: ReadPacket, callback: (packet: WritePacket) => void): () => void {
    let wanted = true;
    const { to, message, timeoutMs } = this.prepare(packet, 'retry');
    this.request(to, message, timeoutMs).then(
      (reply) => wanted && callback({ response: reply.message, isDisposed: true }),
      (err: unknown) => wanted && callback({ err }),
    );
    return () => (wanted = false);
  }

  protected async dispatchEvent<T>(packet: ReadPacket): Promise<T> {
    const { to, message, timeoutMs } = this.prepare(packet, 'drop');
    await this.deliver(to, message, AbortSignal.timeout(timeoutMs));
    return undefined as T;
  }

  private prepare({ pattern, data }: ReadPacket, whenUnrouted: Destination['whenUnrouted']) {
    const long = (typeof pattern === 'string' ? { type: pattern } : pattern) as MassTransitPattern;
    const { type, baseTypes = [], address, headers, timeoutMs = DEFAULT_TIMEOUT_MS } = long;
    const message = { types: new MessageTypes(type, ...baseTypes), json: JSON.stringify(data), headers };
    if (!address)
      return { to: typeDestination(type, baseTypes, this.options, whenUnrouted), message, timeoutMs };
    const { exchange, isQueue, topology } = parseAddress(address);
    const to = destination({
      exchange: exchange.name,
      topology,
      whenUnrouted: isQueue ? 'retry' : whenUnrouted,
      persistent: exchange.durable,
    });
    return { to, message, timeoutMs };
  }
}
