import { randomUUID } from 'node:crypto';
import { codeOf, ignore, messageOf, within } from '@dataflow-host/common';
import {
  type Bus,
  CLASSIC,
  declare,
  exclusiveQueue,
  inspectQueue,
  keepOpen,
  type OpenChannel,
  outlastDeadNode,
  ReplyCode,
  temporaryExchange,
} from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import type { GroupLink, LinkUser } from '../../replicas/group-link';

const EVERY_MEMBER = 'members';
const CLOSING_MS = 1000;
const logger = new Logger('EventHub');

/**
 * A group is a direct exchange, to which each process binds a queue of its own. Members also consume a queue of the
 * exchange's name that never gets a message, so that the broker can count them. All of it goes with the last process.
 */
export class BrokerGroupLink implements GroupLink {
  private readonly name: string;
  private readonly closed = new AbortController();
  private readonly ended: Promise<void>;
  private sending?: OpenChannel;
  private problem?: string;

  constructor(
    private readonly bus: Bus,
    instancePrefix: string,
    private readonly user: LinkUser,
  ) {
    this.name = `${instancePrefix.toLowerCase()}-dataflow-host::replicas-${user.group}`;
    this.ended = keepOpen(this.closed.signal, {
      open: (signal) => bus.receiving.open(signal),
      serve: (channel) => this.serve(channel),
      onFailure: (error) => this.complain(error),
    });
  }

  /** Under a broker's alarm it is not, since what is sent would pile up here. */
  get isOpen(): boolean {
    return this.sending?.aborted === false && this.bus.status.state === 'connected';
  }

  send(content: Buffer, replicaId = EVERY_MEMBER): void {
    this.bus.checkSize(content);
    if (this.isOpen) this.sending!.raw.publish(this.name, replicaId, content);
  }

  async countMembers(): Promise<number> {
    return (await inspectQueue(this.bus.receiving, this.name))?.consumerCount ?? 0;
  }

  async close(): Promise<void> {
    this.closed.abort();
    await within(CLOSING_MS, this.ended);
  }

  private async serve(receiving: OpenChannel): Promise<void> {
    const { signal } = this.closed;
    const sending = await this.bus.sending.open(signal);
    try {
      await this.listen(receiving);
      this.sending = sending;
      this.problem = undefined;
      // Only now, since a member that is counted is expected to answer.
      if (this.user.isMember) await this.enrol(receiving);
      this.user.opened();
      await Promise.race([receiving.until(signal), sending.until(signal)]);
    } finally {
      // Not for long: a connection that the broker blocks answers nothing.
      await within(CLOSING_MS, sending.close());
    }
  }

  private async listen(channel: OpenChannel): Promise<void> {
    const { name, user } = this;
    // A new name each time, since the last queue may linger on a cluster node that is down.
    const queue = `${name}::${randomUUID()}`;
    const routingKeys = user.isMember ? [user.replicaId, EVERY_MEMBER] : [user.replicaId];
    await declare(channel.raw, {
      queues: [exclusiveQueue(queue)],
      exchanges: [{ ...temporaryExchange(name), type: 'direct' }],
      bindings: routingKeys.map((routingKey) => ({ source: name, queue, routingKey })),
    });
    await consume(channel, queue, (content) => user.received(content));
  }

  private async enrol(channel: OpenChannel): Promise<void> {
    const { name } = this;
    const enrolled = channel.raw
      .assertQueue(name, { durable: true, autoDelete: true, arguments: CLASSIC })
      .then(() => consume(channel, name, ignore));
    await outlastDeadNode(this.bus.receiving, name, enrolled);
  }

  private complain(error: unknown): void {
    const message = messageOf(error);
    const isPassing = codeOf(error) === ReplyCode.notFound || this.bus.status.state !== 'connected';
    if (isPassing || message === this.problem) return;
    logger.warn(
      `Cannot reach the other replicas through ${this.name}, trying again: ${(this.problem = message)}`,
    );
  }
}

function consume(channel: OpenChannel, queue: string, receive: (content: Buffer) => void) {
  return channel.raw.consume(
    queue,
    (message) => (message ? receive(message.content) : void channel.close(new Error(`${queue} is gone`))),
    { noAck: true },
  );
}
