import { ignore, messageOf, pause } from '@dataflow-host/common';
import {
  type Bus,
  declare,
  keepDeclared,
  keepOpen,
  type OpenChannel,
  type Topology,
} from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import type { ConsumeMessage } from 'amqplib';

/** What a consumer does with its queues while it has them to itself. */
export interface SoleWork {
  readonly queues: readonly string[];
  readonly topology: Topology;
  /** Resolves once it has stopped in good order. Rejects to start again on a new channel. */
  serve(channel: OpenChannel, window: Window): Promise<void>;
}

const ASK_EVERY_MS = 100;
const STUCK_AFTER_MS = 20_000;
/** By default a cluster needs up to 75 s to notice a silent node, and only then takes back what its consumers held. */
const DEAD_AFTER_MS = 90_000;
const REBIND_MS = 30_000;
const LARGEST_BYTES_IN_HAND = 128 * 2 ** 20;
const logger = new Logger('EventHub');

/**
 * A prefetch that stays the same from one consumer to the next. A quorum queue keeps the order of returned messages
 * only if each consumer takes all that the last one returned. So it shrinks only when memory demands it.
 */
export class Window {
  inHand = 0;
  private bytes = 0;

  constructor(public size: number) {}

  get isFull(): boolean {
    return this.inHand >= this.size;
  }

  async consume(channel: OpenChannel, queue: string, take: (message: ConsumeMessage) => void): Promise<void> {
    this.inHand = this.bytes = 0;
    await channel.raw.prefetch(this.size);
    await channel.raw.consume(queue, (message) => {
      if (!message) return void channel.close(new Error('the broker cancelled the consumer'));
      if (channel.aborted) return;
      this.inHand++;
      this.bytes += message.content.length;
      if (this.bytes <= LARGEST_BYTES_IN_HAND || this.inHand === 1) return take(message);
      this.size = Math.ceil(this.inHand / 4);
      void channel.close(new Error(`its events are so large that only ${this.size} are taken at a time`));
    });
  }

  release({ content }: ConsumeMessage): void {
    this.inHand--;
    this.bytes -= content.length;
  }
}

/**
 * Consumes under a lease, and only when no other consumer is left. The last holder may have lost its lease but not yet
 * its channel, and the events in its hands come first. For that reason a consumer is never cancelled: it ends with its channel.
 */
export class SoleConsumer {
  state: 'waiting' | 'stuck' | 'serving' | 'failing' = 'waiting';
  reason?: string;
  private readonly window: Window;

  constructor(
    private readonly bus: Bus,
    concurrency: number,
  ) {
    this.window = new Window(Math.min(Math.max(256, concurrency * 2), 0xffff));
  }

  /** Ends when the lease is no longer `held`, or once the work has stopped after `stopped` aborts. */
  async run(held: AbortSignal, stopped: AbortSignal, work: SoleWork): Promise<void> {
    const until = AbortSignal.any([held, stopped]);
    await keepOpen(until, {
      open: (signal) => this.bus.receiving.open(signal),
      serve: async (channel) => {
        channel.until(held).then(() => channel.close(held.reason as Error), ignore);
        await declare(channel.raw, work.topology);
        await this.untilAlone(channel, work.queues, until);
        if (until.aborted) return;
        this.change('serving');
        // A deleted binding is made again, as an ordinary endpoint does it.
        keepDeclared(channel, { ...work.topology, queues: [] }, REBIND_MS, held).catch(ignore);
        await work.serve(channel, this.window);
      },
      onFailure: (error) => {
        const reason = messageOf(error);
        if (reason !== this.reason && this.bus.receiving.state === 'connected')
          logger.warn(`Not consuming ${work.queues[0]}, trying again: ${reason}`);
        this.change('failing', reason);
      },
    });
    this.change('waiting');
  }

  /** A quorum queue counts the consumers of a dead node until that is back, so one that takes nothing is not waited for. */
  private async untilAlone(
    { raw }: OpenChannel,
    queues: readonly string[],
    until: AbortSignal,
  ): Promise<void> {
    let lastReady = 0;
    let stuckSince = performance.now();
    const deadAt = stuckSince + DEAD_AFTER_MS;
    while (!until.aborted) {
      const found = await Promise.all(queues.map((queue) => raw.checkQueue(queue)));
      const taken = found.find(({ consumerCount }) => consumerCount > 0)?.queue;
      if (!taken) return;
      const ready = found.reduce((sum, { messageCount }) => sum + messageCount, 0);
      if (ready === 0 || ready < lastReady) stuckSince = performance.now();
      lastReady = ready;
      const isStuck = performance.now() - stuckSince > STUCK_AFTER_MS;
      if (isStuck && performance.now() > deadAt)
        return logger.warn(`Taking over ${taken}, whose other consumer is taken for dead`);

      const reason = isStuck
        ? `${taken} has another consumer that takes nothing, as after the loss of a broker node. It is taken for dead after ${DEAD_AFTER_MS / 1000} s`
        : `${taken} has another consumer, and events could not be kept in order`;
      if (isStuck && reason !== this.reason) logger.warn(reason);
      this.change(isStuck ? 'stuck' : 'waiting', reason);
      await pause(ASK_EVERY_MS, until);
    }
  }

  private change(state: SoleConsumer['state'], reason?: string): void {
    this.state = state;
    this.reason = reason;
  }
}
