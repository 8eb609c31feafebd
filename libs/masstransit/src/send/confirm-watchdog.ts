import { type BrokerConnection, HEARTBEAT_SECONDS } from '../broker/broker-connection';
import { TransportError } from '../errors';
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

    // A message that was written can only be called back by dropping the connection that holds it.
    if (recall && (blocked || this.stalledTicks >= GRACE_TICKS)) {
      this.connection.reset('a send was given up before the broker confirmed it');
    } else if (blocked) {
      this.stalledTicks = 0;
    } else if (oldest) {
      this.checkConfirm(oldest);
    }
    this.channel.catchUp();
  }

  private checkConfirm(oldest: Send): void {
    if (oldest !== this.lastTimedOut) this.patience = CONFIRM_TICKS;
    if (this.stalledTicks < this.patience) return;
    this.connection.reset(`no confirm came within ${(this.patience * TICK_MS) / 1000} s`);
    // A large message on a slow link gets more time on each attempt.
    this.lastTimedOut = oldest;
    this.patience *= 2;
  }
}
