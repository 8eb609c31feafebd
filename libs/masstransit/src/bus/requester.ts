import { randomBytes, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { codeOf, InFlight, LONGEST_TIMER_MS, messageOf, RequestTimeoutError } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { ConsumeMessage } from 'amqplib';
import { declare, keepDeclared } from '../broker/declare';
import { keepOpen } from '../broker/keep-open';
import type { OpenChannel } from '../broker/open-channel';
import type { Bus } from './bus';
import { ReplyCode, TransportError } from '../wire/errors';
import { type Correlation, type Envelope, type OutgoingMessage, readEnvelope } from '../wire/envelope';
import { faultIn } from '../wire/fault';
import { exclusiveQueue, temporaryExchange } from '../wire/topology';
import type { Destination } from '../send/destination';

interface Inbox {
  readonly channel: OpenChannel;
  /** Of its exchange and its queue. */
  readonly name: string;
  readonly address: string;
}

interface Request {
  readonly id: string;
  readonly destination: Destination;
  readonly ids?: Correlation;
  readonly expiresAt: number;
  readonly timer: NodeJS.Timeout;
  readonly resolve: (reply: Envelope) => void;
  readonly reject: (error: unknown) => void;
  /** Kept only until it is sent. */
  message?: OutgoingMessage;
  /** The one that was open when it was sent. */
  inbox?: Inbox;
  confirmed: boolean;
  /** Makes the request the cancellation of its own send: once answered, it is not sent again. */
  aborted: boolean;
}

/** More often than an endpoint does it: a process has one inbox, and all its calls depend on it. */
const REBIND_MS = 5000;
const logger = new Logger('MassTransit');

const newInboxName = () => `${hostname().replace(/[^\w-]/g, '')}_node_bus_${randomBytes(13).toString('hex')}`;

/** Sends requests, and takes their replies from a temporary exchange and queue of its own. */
export class Requester {
  private readonly requests = new InFlight<Request, string>();
  private readonly closed = new AbortController();
  private name = newInboxName();
  private inbox?: Inbox;
  private problem?: string;

  constructor(private readonly bus: Bus) {
    void keepOpen(this.closed.signal, {
      open: (signal) => bus.receiving.open(signal),
      serve: (channel) => this.serve(channel),
      onFailure: (error) => this.onFailure(error),
    });
  }

  request(
    destination: Destination,
    message: OutgoingMessage,
    timeoutMs: number,
    ids?: Correlation,
  ): Promise<Envelope> {
    return new Promise((resolve, reject) => {
      const id = randomUUID();
      const limitMs = Math.min(timeoutMs, LONGEST_TIMER_MS);
      const request: Request = {
        id,
        destination,
        message,
        ids,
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
      if (this.inbox) this.send(request, this.inbox);
    });
  }

  close(): void {
    this.closed.abort();
    const error = new TransportError('CLOSED', 'The client was closed before the reply came');
    for (const request of this.requests) this.fail(request, error);
  }

  private send(request: Request, inbox: Inbox): void {
    const { id, destination, message, expiresAt } = request;
    if (!message) return;
    request.message = undefined;
    request.inbox = inbox;
    try {
      const frame = this.bus.frame(message, {
        ...request.ids,
        messageId: id,
        requestId: id,
        responseAddress: inbox.address,
      });
      this.bus.publisher.send(destination, frame, request, expiresAt).then(
        () => (request.confirmed = true),
        // The timer reports an expiry, with its cause.
        (error) => codeOf(error) === 'EXPIRED' || this.fail(request, error),
      );
    } catch (error) {
      this.fail(request, error);
    }
  }

  private async serve(channel: OpenChannel): Promise<void> {
    const { name } = this;
    const stillAwaited = [...this.requests].flatMap(({ inbox }) => inbox?.name ?? []);
    const sources = [...new Set([name, ...stillAwaited])];
    const routes = {
      exchanges: sources.map(temporaryExchange),
      bindings: sources.map((source) => ({ source, queue: name })),
    };
    await declare(channel.raw, { queues: [exclusiveQueue(name)], ...routes });
    const onReply = (reply: ConsumeMessage | null) =>
      reply ? this.onReply(reply) : void channel.close(new Error('the reply queue was deleted'));
    await channel.raw.consume(name, onReply, { noAck: true });
    this.inbox = { channel, name, address: this.bus.addressOf(name, true) };
    this.problem = undefined;
    for (const request of this.requests) this.send(request, this.inbox);
    await keepDeclared(channel, routes, REBIND_MS, this.closed.signal).finally(
      () => (this.inbox = undefined),
    );
  }

  private onFailure(error: unknown): void {
    this.problem = `replies cannot be received: ${messageOf(error)}`;
    // The last queue may stay bound on a node that is down, and replies to its exchange would never be confirmed.
    // A refused user keeps the name, or each attempt would leave a queue behind.
    if (codeOf(error) !== ReplyCode.accessRefused) this.name = newInboxName();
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
    return inbox.channel.reason?.message;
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
