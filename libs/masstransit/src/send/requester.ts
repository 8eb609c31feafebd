import { randomBytes, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { codeOf, InFlight, LONGEST_TIMER_MS, messageOf } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { ConsumeMessage } from 'amqplib';
import { declare, keepDeclared } from '../broker/declare';
import { keepOpen } from '../broker/keep-open';
import type { OpenChannel } from '../broker/open-channel';
import type { Bus } from '../bus';
import { RequestTimeoutError, TransportError } from '../errors';
import { type Envelope, type Frame, type OutgoingMessage, readEnvelope } from '../wire/envelope';
import { faultIn } from '../wire/fault';
import { endpoint, exclusiveQueue, temporaryExchange } from '../wire/topology';
import type { Destination } from './destination';

interface Request {
  readonly id: string;
  readonly destination: Destination;
  readonly expiresAt: number;
  readonly timer: NodeJS.Timeout;
  readonly resolve: (reply: Envelope) => void;
  readonly reject: (error: unknown) => void;
  /** Kept only until it is sent. */
  frame?: Frame;
  /** The inbox that was open when it was sent. */
  inbox?: OpenChannel;
  confirmed: boolean;
  /** Makes the request the cancellation of its own send: once answered, it is not sent again. */
  aborted: boolean;
}

const REBIND_MS = 5000;
const logger = new Logger('MassTransit');

/** Sends requests, and takes their replies from a temporary exchange and queue of its own. */
export class Requester {
  private readonly exchange = `${hostname().replace(/[^\w-]/g, '')}_node_bus_${randomBytes(13).toString('hex')}`;
  private readonly responseAddress: string;
  private readonly requests = new InFlight<Request, string>();
  private readonly closed = new AbortController();
  private inbox?: OpenChannel;
  private inboxes = 0;
  private problem?: string;

  constructor(private readonly bus: Bus) {
    this.responseAddress = bus.addressOf(this.exchange, true);
    void keepOpen(this.closed.signal, {
      open: (signal) => bus.receiving.open(signal),
      serve: (channel) => this.serve(channel),
      onFailure: (error) => (this.problem = `replies cannot be received: ${messageOf(error)}`),
    });
  }

  request(destination: Destination, message: OutgoingMessage, timeoutMs: number): Promise<Envelope> {
    return new Promise((resolve, reject) => {
      const id = randomUUID();
      const limitMs = Math.min(timeoutMs, LONGEST_TIMER_MS);
      const request: Request = {
        id,
        destination,
        frame: this.bus.frame(message, {
          messageId: id,
          requestId: id,
          responseAddress: this.responseAddress,
        }),
        expiresAt: performance.now() + limitMs,
        timer: setTimeout(
          () => this.fail(request, new RequestTimeoutError(timeoutMs, this.explain(request))),
          limitMs,
        ),
        resolve,
        reject,
        inbox: undefined,
        confirmed: false,
        aborted: false,
      };
      this.requests.add(request, id);
      if (this.inbox) this.send(request);
    });
  }

  close(): void {
    this.closed.abort();
    const error = new TransportError('CLOSED', 'The client was closed before the reply came');
    for (const request of this.requests) this.fail(request, error);
  }

  private send(request: Request): void {
    const { destination, frame, expiresAt } = request;
    if (!frame) return;
    request.frame = undefined;
    request.inbox = this.inbox;
    this.bus.publisher.send(destination, frame, request, expiresAt).then(
      () => (request.confirmed = true),
      // The timer reports an expiry, with its cause.
      (error) => codeOf(error) === 'EXPIRED' || this.fail(request, error),
    );
  }

  private async serve(channel: OpenChannel): Promise<void> {
    // The last queue stays locked until the broker notices that its connection is gone.
    const queue = this.inboxes++ === 0 ? this.exchange : `${this.exchange}-${this.inboxes}`;
    const { queues, ...routes } = endpoint(temporaryExchange(this.exchange), exclusiveQueue(queue));
    await declare(channel.raw, { queues, ...routes });
    const onReply = (reply: ConsumeMessage | null) =>
      reply ? this.onReply(reply) : void channel.close(new Error('the reply queue was deleted'));
    await channel.raw.consume(queue, onReply, { noAck: true });
    this.inbox = channel;
    this.problem = undefined;
    for (const request of this.requests) this.send(request);
    await keepDeclared(channel, routes, REBIND_MS, this.closed.signal).finally(
      () => (this.inbox = undefined),
    );
  }

  private onReply({ content, properties }: ConsumeMessage): void {
    try {
      const reply = readEnvelope(content, properties.contentType as string | undefined);
      const request = this.requests.get(reply.requestId?.toLowerCase() ?? '');
      // A late reply, or a second one.
      if (!request) return;
      const fault = faultIn(reply);
      if (fault) return this.fail(request, fault);
      this.forget(request);
      request.resolve(reply);
    } catch (error) {
      logger.warn(`A reply cannot be read: ${messageOf(error)}`);
    }
  }

  private explain({ inbox, confirmed, destination }: Request): string | undefined {
    if (!inbox) return this.bus.receiving.reason ?? this.problem;
    if (!confirmed)
      return this.bus.publisher.problemWith(destination) ?? 'the broker did not confirm the request';
    return inbox.reason?.message;
  }

  private fail(request: Request, error: unknown): void {
    this.forget(request);
    request.reject(error);
  }

  private forget(request: Request): void {
    request.aborted = true;
    clearTimeout(request.timer);
    this.requests.delete(request.id);
  }
}
