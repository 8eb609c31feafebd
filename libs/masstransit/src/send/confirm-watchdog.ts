import { ignore } from '@dataflow-host/common';
import type { BrokerConnection } from '../broker/broker-connection';
import { HEARTBEAT_SECONDS } from '../broker/broker-url';
import { TransportError } from '../wire/errors';
import { isGivenUp, type ConfirmChannel, type Send } from './confirm-channel';

export const TICK_MS = 50;
/** Counted in ticks, so that a busy event loop does not pass for a silent broker. */
const CONFIRM_TICKS = 10_000 / TICK_MS;
const GRACE_TICKS = 1000 / TICK_MS;
/** A blocked broker notices a dropped connection only when it next fails to send a heartbeat. */
const NOTICE_MS = HEARTBEAT_SECONDS * 1000 + 1000;

/** Looks after a channel's sends once per tick, which spares each of them a timer and an abort listener. */
export class ConfirmWatchdog {
  private oldest?: Send;
  private stalledTicks = 0;
  private patience = CONFIRM_TICKS;
  private lastTimedOut?: Send;
  /** Counts the questions whether the broker still reads the channel, and holds the last that it answered. */
  private readonly probes = { asked: 0, answered: 0 };

  constructor(
    private readonly connection: BrokerConnection,
    private readonly channel: ConfirmChannel,
  ) {}

  tick(now: number): void {
    const blocked = this.connection.state === 'blocked';
    let oldest: Send | undefined;
    let recall = false;
    for (const send of this.channel.pending) {
      if (send.state !== 'waiting') {
        oldest ??= send;
        if (blocked) send.inDoubtUntil = now + NOTICE_MS;
        recall ||= isGivenUp(send, blocked ? now + NOTICE_MS : now);
      } else if (isGivenUp(send, now) && (send.inDoubtUntil ?? 0) <= now) {
        this.channel.fail(
          send,
          send.signal?.reason ?? new TransportError('EXPIRED', 'The message expired unsent'),
        );
      }
    }
    this.stalledTicks = oldest && oldest === this.oldest ? this.stalledTicks + 1 : 0;
    this.oldest = oldest;
    if (!blocked && this.stalledTicks % GRACE_TICKS === GRACE_TICKS / 2) this.probe();

    if (recall && (blocked || (this.stalledTicks > 0 && this.stalledTicks % GRACE_TICKS === 0))) {
      this.startAgain('a send was given up before the broker confirmed it');
    } else if (blocked) {
      this.stalledTicks = 0;
    } else if (oldest) {
      this.checkConfirm(oldest);
    }
    this.channel.catchUp();
  }

  private probe(): void {
    const { probes } = this;
    const number = ++probes.asked;
    this.channel.roundTrip()?.then(() => (probes.answered = number), ignore);
  }

  /**
   * If the broker reads the channel, the trouble lies with this destination, and others need not suffer. Otherwise
   * the messages are still in the connection, and only dropping it calls them back.
   */
  private startAgain(reason: string): void {
    const isRead = this.connection.state === 'connected' && this.probes.answered === this.probes.asked;
    if (isRead) this.channel.reopen(reason);
    else this.connection.reset(reason);
    this.stalledTicks = 0;
  }

  private checkConfirm(oldest: Send): void {
    if (oldest !== this.lastTimedOut) this.patience = CONFIRM_TICKS;
    if (this.stalledTicks < this.patience) return;
    this.startAgain(`no confirm came within ${(this.patience * TICK_MS) / 1000} s`);
    // A large message on a slow link gets more time on each attempt.
    this.lastTimedOut = oldest;
    this.patience *= 2;
  }
}
