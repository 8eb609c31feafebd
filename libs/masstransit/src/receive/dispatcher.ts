import { codeOf, HANDED_BACK, messageOf, pause } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { ConsumeMessage } from 'amqplib';
import type { Cancellation } from '../broker/open-channel';
import { TransportError } from '../wire/errors';
import { queueDestination } from '../send/destination';
import { freshCopyOf } from '../wire/copy';
import { CONTENT_TYPE, readEnvelope } from '../wire/envelope';
import {
  attemptHeaders,
  countIn,
  faultHeaders,
  faultMessage,
  HAND_BACK_COUNT,
  skippedHeaders,
} from '../wire/fault';
import type { PlainObject } from '../wire/fields';
import { faultTypeOf, TypeMap } from '../wire/message-type';
import { ConsumeContext, type ContextSource } from './consume-context';
import type { Delivery, DeliveryOutcome } from './delivery';
import type { EndpointOptions, MessageHandler } from './endpoint-options';
import { redeliveriesOf } from './redelivery';

const logger = new Logger('MassTransit');

/** What happens to one message: deserialize, dispatch, and skip or fault. Never rejects. */
export class Dispatcher {
  private readonly routes: TypeMap<{ type: string; handler: MessageHandler }>;

  constructor(
    private readonly source: ContextSource,
    private readonly options: EndpointOptions,
  ) {
    const routes = Object.entries(options.handlers).map(
      ([type, handler]) => [type, { type, handler }] as const,
    );
    this.routes = new TypeMap(Object.fromEntries(routes));
  }

  async dispatch(delivery: Delivery): Promise<DeliveryOutcome> {
    const { message: raw, channel, verdict } = delivery;
    let context: ConsumeContext | undefined;
    let route;
    try {
      this.source.bus.checkSize(raw.content);
      const envelope = readEnvelope(raw.content, raw.properties.contentType as string | undefined);
      route = this.routes.find(envelope.messageType);
      if (!route) return await this.skip(raw, envelope.messageType, channel);
      context = new ConsumeContext(envelope, delivery, this.source, this.options);
      if (verdict) throw verdict;
      await (this.options.retry ? this.withRetries(route.handler, context) : route.handler(context));
      if (context.responses) await context.responses;
      return 'handled';
    } catch (error) {
      // A request that has its answer would expire unnoticed in the queue, so it is set aside instead.
      if (context && !context.responses) {
        if (codeOf(error) === HANDED_BACK && this.mayHandBack(raw)) return 'handed-back';
        if (context.mayRedeliver && this.isTransient(error)) return 'postponed';
      }
      return this.fail(delivery, this.causeOf(error), context, route?.type);
    }
  }

  private async withRetries(handler: MessageHandler, context: ConsumeContext): Promise<unknown> {
    for (const waitMs of this.options.retry ?? []) {
      try {
        return await handler(context);
      } catch (error) {
        if (context.responses || codeOf(error) === HANDED_BACK || !this.isTransient(error)) throw error;
      }
      await pause(waitMs, this.source.stopped);
      if (this.source.stopped.aborted) throw new TransportError(HANDED_BACK, 'The endpoint is closing');
      context.retries++;
    }
    return handler(context);
  }

  private mayHandBack({ properties }: ConsumeMessage): boolean {
    const { maxHandBacks = Infinity } = this.options;
    return this.source.stopped.aborted || countIn(properties.headers, HAND_BACK_COUNT) < maxHandBacks;
  }

  private isTransient(error: unknown): boolean {
    const code = codeOf(error);
    if (code === 'UNREADABLE' || code === 'CRASH_LOOP' || code === 'MESSAGE_TOO_LARGE') return false;
    try {
      return this.options.isTransient?.(error) ?? true;
    } catch (cause) {
      logger.warn(`isTransient has thrown, so the failure counts as final: ${messageOf(cause)}`);
      return false;
    }
  }

  private causeOf(error: unknown): unknown {
    const { maxHandBacks } = this.options;
    if (codeOf(error) !== HANDED_BACK || maxHandBacks === undefined) return error;
    const reason = `The message was handed back more than ${maxHandBacks} times: ${messageOf(error)}`;
    return new TransportError(HANDED_BACK, reason);
  }

  private async fail(
    { message, channel }: Delivery,
    error: unknown,
    context?: ConsumeContext,
    type?: string,
  ) {
    const input = this.source.bus.addressOf(this.options.queue, this.options.temporary ?? false);
    const headers = {
      ...faultHeaders(error, input, type),
      ...attemptHeaders(context?.retries ?? 0, redeliveriesOf(message)),
    };
    const outcome = await this.move(message, '_error', headers, messageOf(error), channel);
    if (context && type && !context.responses && outcome === 'set-aside')
      await this.reportFault(context, type, error);
    await context?.responses;
    return outcome;
  }

  private skip(
    raw: ConsumeMessage,
    types: readonly string[],
    channel: Cancellation,
  ): Promise<DeliveryOutcome> {
    const reason = `Unknown message type ${JSON.stringify(types).slice(0, 500)}`;
    return this.move(raw, '_skipped', skippedHeaders(reason), reason, channel);
  }

  private async move(
    raw: ConsumeMessage,
    suffix: string,
    headers: PlainObject,
    reason: string,
    channel: Cancellation,
  ): Promise<DeliveryOutcome> {
    const { queue, setAsideAs = queue } = this.options;
    const { publisher } = this.source.bus;
    const to = queueDestination(setAsideAs + suffix);
    const content = this.redacted(raw);
    try {
      await publisher.send(to, { ...freshCopyOf(raw, headers), content }, channel).catch(
        // The sender's own headers may leave no room for ours.
        () => publisher.send(to, { content, properties: { contentType: CONTENT_TYPE, headers } }, channel),
      );
      logger.warn(`A message from ${queue} is set aside in ${to.exchange}: ${reason}`);
      return 'set-aside';
    } catch (error) {
      logger.warn(`A message stays in ${queue}, as it cannot be set aside (${messageOf(error)}): ${reason}`);
      return 'handed-back';
    }
  }

  private async reportFault(context: ConsumeContext, type: string, error: unknown): Promise<void> {
    const { bus } = this.source;
    const { envelope, raw } = context;
    const address = envelope.faultAddress ?? envelope.responseAddress;
    try {
      if (!address && !this.options.faultsTo) return;
      // .NET drops a fault whose copy of the message it cannot read.
      const original = codeOf(error) === 'UNREADABLE' ? undefined : readEnvelope(this.redacted(raw)).message;
      const fault = faultMessage(error, envelope, type, original);
      context.respond(fault, address);
      const published = address ? undefined : this.options.faultsTo?.(faultTypeOf(type));
      if (published) await bus.publisher.send(published, bus.frame(fault, context.correlation));
    } catch (cause) {
      logger.warn(`A fault was not delivered: ${messageOf(cause)}`);
    }
  }

  private redacted({ content }: ConsumeMessage): Buffer {
    return this.options.redact?.(content) ?? content;
  }
}
