import { ClientProxy, type ReadPacket, type WritePacket } from '@nestjs/microservices';
import type { Observable } from 'rxjs';
import type { ConnectionState } from '../broker/broker-connection';
import type { Cancellation } from '../broker/open-channel';
import { Bus } from '../bus/bus';
import { TransportError } from '../wire/errors';
import type { Destination } from '../send/destination';
import { Requester } from '../bus/requester';
import type { Correlation, Envelope, OutgoingMessage } from '../wire/envelope';
import type { EventContract, RequestContract, UntypedPattern } from './contract';
import { type MassTransitPattern, prepare } from './pattern';
import type { TransportOptions } from './transport-options';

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

  override emit<Message>(contract: EventContract<Message>, message: NoInfer<Message>): Observable<void>;
  override emit<Result = unknown, Input = unknown>(pattern: UntypedPattern, data: Input): Observable<Result>;
  override emit(pattern: unknown, data: unknown): Observable<unknown> {
    return super.emit(pattern, data);
  }

  override send<Message, Response>(
    contract: RequestContract<Message, Response>,
    message: NoInfer<Message>,
  ): Observable<Response>;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- As in `ClientProxy`.
  override send<Result = any, Input = unknown>(pattern: UntypedPattern, data: Input): Observable<Result>;
  override send(pattern: unknown, data: unknown): Observable<unknown> {
    return super.send(pattern, data);
  }

  /** Resolves on the broker's confirm, with whether the message reached a queue. */
  deliver(
    to: Destination,
    message: OutgoingMessage,
    signal?: Cancellation,
    ids?: Correlation,
  ): Promise<boolean> {
    return this.bus.publisher.send(to, this.bus.frame(message, ids), signal);
  }

  /** Rejects with `RequestTimeoutError` or `RequestFaultError`. */
  request(
    to: Destination,
    message: OutgoingMessage,
    timeoutMs: number,
    ids?: Correlation,
  ): Promise<Envelope> {
    if (this.closed) return Promise.reject(new TransportError('CLOSED', 'The client is closed'));
    return (this.requester ??= new Requester(this.bus)).request(to, message, timeoutMs, ids);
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

  protected publish({ pattern, data }: ReadPacket, callback: (packet: WritePacket) => void): () => void {
    let wanted = true;
    const { to, message, timeoutMs, correlationId } = prepare(
      pattern as MassTransitPattern,
      data,
      this.options,
      'retry',
    );
    this.request(to, message, timeoutMs, { correlationId }).then(
      (reply) => wanted && callback({ response: reply.message, isDisposed: true }),
      (err: unknown) => wanted && callback({ err }),
    );
    return () => (wanted = false);
  }

  protected async dispatchEvent<T>({ pattern, data }: ReadPacket): Promise<T> {
    const { to, message, timeoutMs, correlationId } = prepare(
      pattern as MassTransitPattern,
      data,
      this.options,
      'drop',
    );
    await this.deliver(to, message, AbortSignal.timeout(timeoutMs), { correlationId });
    return undefined as T;
  }
}
