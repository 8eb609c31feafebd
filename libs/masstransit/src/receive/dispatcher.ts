import { codeOf, messageOf } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { ConsumeMessage } from 'amqplib';
import type { Cancellation } from '../broker/open-channel';
import { HANDED_BACK } from '../errors';
import { queueDestination } from '../send/destination';
import { copyOf } from '../wire/copy';
import { CONTENT_TYPE, readEnvelope } from '../wire/envelope';
import { faultHeaders, faultMessage, skippedHeaders } from '../wire/fault';
import type { JsonObject } from '../wire/fields';
import { faultTypeOf, TypeMap } from '../wire/message-type';
import { ConsumeContext, type ContextSource } from './consume-context';
import type { EndpointOptions, MessageHandler } from './endpoint-options';

/** A settled message is handled or set aside. Any other must stay in its queue. */
export type Outcome = 'settled' | 'handed-back';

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

  /** With a `verdict`, the message fails for that reason without being handled. */
  async dispatch(raw: ConsumeMessage, channel: Cancellation, verdict?: Error): Promise<Outcome> {
    let context: ConsumeContext | undefined;
    let route;
    try {
      this.source.bus.checkSize(raw.content);
      const envelope = readEnvelope(raw.content, raw.properties.contentType as string | undefined);
      route = this.routes.find(envelope.messageType);
      if (!route) return await this.skip(raw, envelope.messageType, channel);
      context = new ConsumeContext(envelope, raw, this.source);
      if (verdict) throw verdict;
      await route.handler(context);
      if (context.responses) await context.responses;
      return 'settled';
    } catch (error) {
      // A request that has its answer would expire unnoticed in the queue, so it is set aside instead.
      if (codeOf(error) === HANDED_BACK && !context?.responses) return 'handed-back';
      const input = this.source.bus.addressOf(this.options.queue, this.options.temporary ?? false);
      const headers = faultHeaders(error, input, route?.type);
      const outcome = await this.move(raw, '_error', headers, messageOf(error), channel);
      if (context && route && !context.responses && outcome === 'settled')
        await this.reportFault(context, route.type, error);
      await context?.responses;
      return outcome;
    }
  }

  private skip(raw: ConsumeMessage, types: readonly string[], channel: Cancellation): Promise<Outcome> {
    const reason = `Unknown message type ${JSON.stringify(types).slice(0, 500)}`;
    return this.move(raw, '_skipped', skippedHeaders(reason), reason, channel);
  }

  private async move(
    raw: ConsumeMessage,
    suffix: string,
    headers: JsonObject,
    reason: string,
    channel: Cancellation,
  ): Promise<Outcome> {
    const { queue, setAsideAs = queue } = this.options;
    const { publisher } = this.source.bus;
    const to = queueDestination(setAsideAs + suffix);
    const content = this.redacted(raw);
    try {
      await publisher.send(to, { ...copyOf(raw, headers), content }, channel).catch(
        // The sender's own headers may leave no room for ours.
        () => publisher.send(to, { content, properties: { contentType: CONTENT_TYPE, headers } }, channel),
      );
      logger.warn(`A message from ${queue} is set aside in ${to.exchange}: ${reason}`);
      return 'settled';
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
      if (published)
        await bus.publisher.send(published, bus.frame(fault, { conversationId: envelope.conversationId }));
    } catch (cause) {
      logger.warn(`A fault was not delivered: ${messageOf(cause)}`);
    }
  }

  private redacted({ content }: ConsumeMessage): Buffer {
    return this.options.redact?.(content) ?? content;
  }
}
