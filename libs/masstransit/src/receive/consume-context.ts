import { codeOf, ignore, messageOf } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { ConsumeMessage } from 'amqplib';
import type { Cancellation } from '../broker/open-channel';
import type { Bus } from '../bus/bus';
import { ReplyCode } from '../wire/errors';
import { type Destination, destination } from '../send/destination';
import { parseAddress } from '../wire/address';
import { fingerprint } from '../wire/copy';
import type { Correlation, Envelope, OutgoingMessage } from '../wire/envelope';
import { countIn, HAND_BACK_COUNT } from '../wire/fault';
import { guidOrUndefined } from '../wire/fields';
import type { Delivery } from './delivery';
import type { FailurePolicy } from './endpoint-options';
import { redeliveriesOf } from './redelivery';

export interface ContextSource {
  readonly bus: Bus;
  /** Aborts once no more messages are taken. */
  readonly stopped: AbortSignal;
  readonly beginWaiting?: () => () => void;
}

const DIRECT_REPLY_TO = 'amq.rabbitmq.reply-to';
const DEFAULT_REQUEST_TIMEOUT_MS = 30_000;
const logger = new Logger('MassTransit');

/** One received message, and the means to answer it. */
export class ConsumeContext implements Cancellation {
  /** Settles, and never rejects, when every response so far is confirmed or has been given up. */
  responses?: Promise<unknown>;
  readonly reason = 'its requester has stopped waiting';
  /** How often the handler has been tried again in this process. */
  retries = 0;
  private respondBy = Infinity;

  constructor(
    readonly envelope: Envelope,
    private readonly delivery: Delivery,
    private readonly source: ContextSource,
    private readonly policy: FailurePolicy,
  ) {}

  get raw(): ConsumeMessage {
    return this.delivery.message;
  }

  /** How often the message has come back after a delay. */
  get redeliveries(): number {
    return redeliveriesOf(this.raw);
  }

  /** A delay is left. A request gets none, since its requester waits. */
  get mayRedeliver(): boolean {
    return this.redeliveries < (this.policy.redelivery?.length ?? 0) && !this.envelope.requestId;
  }

  /** No handler has had this message before. */
  get isFirstDelivery(): boolean {
    const { headers } = this.raw.properties;
    return !this.delivery.isRepeated && this.redeliveries === 0 && countIn(headers, HAND_BACK_COUNT) === 0;
  }

  /** Aborts when the handler must stop, because another process may get the message. */
  get signal(): AbortSignal | undefined {
    return this.delivery.signal;
  }

  /** The ids for a message that this one causes. */
  get correlation(): Correlation {
    const { conversationId, correlationId, requestId, messageId } = this.envelope;
    return {
      conversationId: guidOrUndefined(conversationId),
      correlationId: guidOrUndefined(correlationId),
      initiatorId: guidOrUndefined(correlationId ?? requestId ?? messageId),
    };
  }

  /** For a handler that has waited for its turn. If this is false, the message has gone back, and it must not start. */
  begin(): boolean {
    return this.delivery.begin();
  }

  /** The same when the message is delivered again, also if its sender gave it none. */
  get messageId(): string {
    return (
      this.envelope.messageId ??
      (this.raw.properties.messageId as string | undefined) ??
      fingerprint(this.raw)
    );
  }

  /** Ends the attempts to respond during an outage. */
  get aborted(): boolean {
    return performance.now() > this.respondBy;
  }

  header(name: string): unknown {
    return this.envelope.headers[name] ?? this.raw.properties.headers?.[name];
  }

  /**
   * Says that the handler now waits for another service, until the returned function is called. The
   * endpoint takes further messages meanwhile, so a call that leads back to it cannot starve.
   */
  beginWaiting(): () => void {
    return this.source.beginWaiting?.() ?? ignore;
  }

  /** Does nothing if the sender expects no response. The message is acknowledged only after the response. */
  respond(message: OutgoingMessage, address = this.envelope.responseAddress, ids?: Correlation): void {
    if (!address) return;
    const { bus } = this.source;
    const { requestId, conversationId } = this.envelope;
    const frame = bus.frame(message, { ...ids, requestId, conversationId });
    const timeoutMs = Number(this.raw.properties.expiration) || DEFAULT_REQUEST_TIMEOUT_MS;
    this.respondBy = performance.now() + timeoutMs;
    let sent: Promise<unknown>;
    try {
      sent = bus.publisher.send(this.replyDestination(address), frame, this).catch(reportUndelivered);
    } catch (error) {
      sent = Promise.resolve(reportUndelivered(error));
    }
    this.responses = this.responses ? Promise.all([this.responses, sent]) : sent;
  }

  private replyDestination(address: string): Destination {
    const to = destinationOf(address);
    if (to.exchange !== DIRECT_REPLY_TO) return to;
    return destination({ ...to, exchange: '', routingKey: String(this.raw.properties.replyTo) });
  }
}

const knownAddresses = new Map<string, Destination>();

/** Declares nothing: an exchange made for a requester that has gone would stay behind for good. */
function destinationOf(address: string): Destination {
  let known = knownAddresses.get(address);
  if (!known) {
    const { name, durable } = parseAddress(address).exchange;
    known = destination({ exchange: name, whenUnrouted: 'drop', persistent: durable });
    if (knownAddresses.size >= 1000) knownAddresses.clear();
    knownAddresses.set(address, known);
  }
  return known;
}

function reportUndelivered(error: unknown): void {
  const cause = codeOf(error) === ReplyCode.notFound ? 'the requester has gone: ' : '';
  logger.warn(`A response was not delivered: ${cause}${messageOf(error)}`);
}
