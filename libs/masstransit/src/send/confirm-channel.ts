import { codeOf, InFlight, messageOf, NOBODY_LISTENING, TooLargeError } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { ConfirmChannel as RawChannel, Message } from 'amqplib';
import type { BrokerConnection } from '../broker/broker-connection';
import { declare } from '../broker/declare';
import { keepOpen } from '../broker/keep-open';
import type { Cancellation, OpenChannel } from '../broker/open-channel';
import { ReplyCode } from '../wire/errors';
import type { Frame } from '../wire/envelope';
import type { Destination } from './destination';

export interface Send {
  readonly frame: Frame;
  readonly signal?: Cancellation;
  /** On the `performance.now()` clock. The broker drops the message if it is still queued then. */
  readonly expiresAt?: number;
  readonly resolve: (routed: boolean) => void;
  readonly reject: (error: unknown) => void;
  /** `written` and `returned` await their confirm. */
  state: 'waiting' | 'written' | 'returned';
  /** Until when the broker may still read it from a connection that was dropped. */
  inDoubtUntil?: number;
}

const logger = new Logger('MassTransit');

/**
 * The sends to one destination, in order, on a channel of their own: an error that closes it (a missing
 * exchange, an oversized message) cannot touch other destinations. A send stays here until it is confirmed.
 */
export class ConfirmChannel {
  readonly pending = new InFlight<Send>();
  /** Why sends do not get through, until one does. */
  problem?: string;

  private readonly closed = new AbortController();
  private channel?: OpenChannel<RawChannel>;
  private caughtUp = false;
  private unconfirmed = 0;
  private refusal?: Error;

  constructor(
    private readonly connection: BrokerConnection,
    readonly destination: Destination,
  ) {
    void keepOpen(this.closed.signal, {
      open: (signal) => connection.openForConfirms(signal),
      serve: (channel) => this.serve(channel),
      onFailure: (error) => this.onFailure(error),
    });
  }

  add(send: Send): void {
    this.pending.add(send);
    if (this.caughtUp && this.channel && this.writable) this.write(this.channel, send);
    else this.caughtUp = false;
  }

  /** Writes what had to wait, if that is possible now. */
  catchUp(): void {
    if (this.caughtUp || !this.channel || !this.writable) return;
    this.caughtUp = true;
    const now = performance.now();
    for (const send of this.pending) {
      if (send.state === 'waiting' && !isGivenUp(send, now)) this.write(this.channel, send);
    }
  }

  /** Resolves once the broker has read all that was written. A prefetch means nothing to a channel that only sends. */
  roundTrip(): Promise<unknown> | undefined {
    return this.channel?.aborted === false ? this.channel.raw.prefetch(1) : undefined;
  }

  /** What is unconfirmed, and has not been given up, is sent again on a new channel. */
  reopen(reason: string): void {
    void this.channel?.close(new Error(reason));
  }

  fail(send: Send, error: unknown): void {
    this.pending.delete(send);
    send.reject(error);
  }

  close(error?: Error): void {
    this.closed.abort();
    for (const send of this.pending) this.fail(send, error);
  }

  private get writable(): boolean {
    return !this.refusal && this.channel?.aborted === false && this.connection.state === 'connected';
  }

  private async serve(channel: OpenChannel<RawChannel>): Promise<void> {
    await declare(channel.raw, this.destination.topology ?? {});
    channel.raw.on('return', (message: Message) => this.onReturn(message));
    this.channel = channel;
    try {
      this.catchUp();
      await channel.until(this.closed.signal);
    } finally {
      this.channel = this.refusal = undefined;
      this.caughtUp = false;
      this.unconfirmed = 0;
      for (const send of this.pending) send.state = 'waiting';
    }
  }

  private write(channel: OpenChannel<RawChannel>, send: Send): void {
    const { destination } = this;
    const { content, properties } = send.frame;
    // Set in place: a copy of the properties per message shows in profiles.
    properties.persistent = destination.persistent;
    properties.mandatory = destination.whenUnrouted !== 'drop';
    properties.expiration = send.expiresAt && Math.max(1, Math.ceil(send.expiresAt - performance.now()));
    try {
      channel.raw.publish(destination.exchange, destination.routingKey, content, properties, (error) =>
        this.onConfirm(channel, send, error),
      );
      send.state = 'written';
      this.unconfirmed++;
    } catch (error) {
      if (this.connection.state === 'connected' && (error as Error).name !== 'IllegalOperationError') {
        this.fail(send, error);
      }
    }
  }

  /** The broker returns a message just before it confirms it. */
  private onReturn({ content }: Message): void {
    for (const send of this.pending) {
      if (send.state !== 'written' || !send.frame.content.equals(content)) continue;
      send.state = 'returned';
      return;
    }
  }

  private onConfirm(channel: OpenChannel, send: Send, error: unknown): void {
    if (channel.aborted) return;
    this.unconfirmed--;
    const routed = send.state !== 'returned';
    if (error || (!routed && this.destination.whenUnrouted === 'retry')) {
      send.state = 'waiting';
      this.refusal ??= new Error(error ? 'the broker refused the message' : NOBODY_LISTENING);
    } else {
      this.pending.delete(send);
      send.resolve(routed);
      if (this.problem && !this.refusal) this.problem = undefined;
    }
    // Starting again any earlier would send twice what is still on its way.
    if (this.refusal && this.unconfirmed === 0) void channel.close(this.refusal);
  }

  private onFailure(error: unknown): void {
    const { exchange, topology } = this.destination;
    const code = codeOf(error);
    const problem = messageOf(error);
    const limit = /larger than (?:configured )?max size (\d+)/.exec(problem)?.[1];
    if (limit) return this.failLargerThan(Number(limit));
    if (!topology && (code === ReplyCode.notFound || code === ReplyCode.accessRefused)) {
      for (const send of this.pending) this.fail(send, error);
      return;
    }
    if (problem !== this.problem && this.pending.size > 0 && this.connection.state === 'connected') {
      logger.warn(`Sends to ${exchange} wait and are tried again: ${problem}`);
    }
    this.problem = problem;
  }

  private failLargerThan(limit: number): void {
    for (const send of this.pending) {
      const bytes = send.frame.content.length;
      if (bytes > limit) this.fail(send, new TooLargeError(bytes, limit));
    }
  }
}

export function isGivenUp({ signal, expiresAt = Infinity }: Send, now: number): boolean {
  return signal?.aborted === true || expiresAt <= now;
}
