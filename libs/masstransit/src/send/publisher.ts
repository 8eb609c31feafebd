import type { BrokerConnection } from '../broker/broker-connection';
import type { Cancellation } from '../broker/open-channel';
import { TransportError } from '../wire/errors';
import type { Frame } from '../wire/envelope';
import type { Destination } from './destination';
import { ConfirmChannel } from './confirm-channel';
import { ConfirmWatchdog, TICK_MS } from './confirm-watchdog';

/** What may pile up for a destination that is away, counting each send's bookkeeping too. */
const BACKLOG_BYTES = 64 * 2 ** 20;
const BYTES_PER_SEND = 2048;
const IDLE_CHANNEL_MS = 30_000;

interface Entry {
  readonly channel: ConfirmChannel;
  readonly watchdog: ConfirmWatchdog;
  lastBusy: number;
  backlogBytes: number;
}

/** Sends with confirms, and waits out outages. */
export class Publisher {
  private readonly entries = new Map<string, Entry>();
  private readonly exchanges = new Set<string>();
  private readonly busy = new Set<Entry>();
  private readonly idleTimer = setInterval(() => this.closeIdle(), IDLE_CHANNEL_MS).unref();
  private timer?: NodeJS.Timeout;
  private closed?: Error;

  constructor(private readonly connection: BrokerConnection) {}

  /**
   * Resolves on the broker's confirm, with whether the message reached a queue. It is tried until
   * `signal` aborts or `expiresAt` passes, and never after it has been rejected.
   */
  send(destination: Destination, frame: Frame, signal?: Cancellation, expiresAt?: number): Promise<boolean> {
    return new Promise((resolve, reject) => {
      if (this.closed) throw this.closed;
      if (signal?.aborted) throw signal.reason;
      const entry = this.entries.get(destination.key) ?? this.open(destination);
      if (entry.backlogBytes > BACKLOG_BYTES && this.problemWith(destination)) {
        const reason = `Too many sends wait for ${destination.exchange}: ${this.problemWith(destination)}`;
        throw new TransportError('BACKLOG_FULL', reason);
      }
      entry.backlogBytes += frame.content.length + BYTES_PER_SEND;
      entry.channel.add({
        frame,
        signal,
        expiresAt,
        resolve,
        reject,
        state: 'waiting',
        inDoubtUntil: undefined,
      });
      this.busy.add(entry);
      this.timer ??= setInterval(() => this.tick(), TICK_MS);
    });
  }

  hasRecentlySentTo(exchange: string): boolean {
    return this.exchanges.has(exchange);
  }

  problemWith(destination: Destination): string | undefined {
    return this.connection.reason ?? this.entries.get(destination.key)?.channel.problem;
  }

  /** The problem with a destination, while sends wait for it. */
  outageOf(destination: Destination): string | undefined {
    return this.entries.get(destination.key)?.channel.pending.size
      ? this.problemWith(destination)
      : undefined;
  }

  /** Closes the connection first, so that nothing is sent after its rejection. */
  async close(): Promise<void> {
    this.closed = new TransportError('CLOSED', 'The connection to the broker is closed');
    await this.connection.close();
    clearInterval(this.timer);
    clearInterval(this.idleTimer);
    for (const { channel } of this.entries.values()) channel.close(this.closed);
  }

  private open(destination: Destination): Entry {
    const channel = new ConfirmChannel(this.connection, destination);
    const entry = {
      channel,
      watchdog: new ConfirmWatchdog(this.connection, channel),
      lastBusy: 0,
      backlogBytes: 0,
    };
    this.entries.set(destination.key, entry);
    this.exchanges.add(destination.exchange);
    return entry;
  }

  private tick(): void {
    const now = performance.now();
    for (const entry of this.busy) {
      entry.watchdog.tick(now);
      entry.lastBusy = now;
      entry.backlogBytes = 0;
      for (const { frame } of entry.channel.pending)
        entry.backlogBytes += frame.content.length + BYTES_PER_SEND;
      if (entry.channel.pending.size === 0) this.busy.delete(entry);
    }
    if (this.busy.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }

  /** Requesters come and go, and a connection has only so many channels. */
  private closeIdle(): void {
    for (const [key, entry] of this.entries) {
      if (this.busy.has(entry) || performance.now() - entry.lastBusy < IDLE_CHANNEL_MS) continue;
      entry.channel.close();
      this.entries.delete(key);
      this.exchanges.delete(entry.channel.destination.exchange);
    }
  }
}
