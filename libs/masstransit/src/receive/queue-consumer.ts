import { randomUUID } from 'node:crypto';
import { ignore } from '@dataflow-host/common';
import type { ConsumeMessage } from 'amqplib';
import type { OpenChannel } from '../broker/open-channel';
import { Pace } from './pace';

/** The bodies that one endpoint aims to have in hand at most. */
const BUDGET_BYTES = 32 * 2 ** 20;
/** Also the size at the start, when nothing is known of the messages. */
const SMALLEST_WINDOW = 4;
const LARGEST_WINDOW = 0xffff;
const IDLE_MS = 8000;

export interface ConsumerOwner {
  readonly queue: string;
  /** The queue goes with its last consumer. */
  readonly temporary?: boolean;
  readonly prefetch: number;
  readonly fastPrefetch?: number;
  /** Awaits a request that hangs while the queue's node is down. */
  answerTo<T>(request: Promise<T>): Promise<T>;
  /** How many handlers wait for another service. */
  waiting(): number;
  onMessage(message: ConsumeMessage): void;
}

/**
 * Consumes with a prefetch that follows the size and the pace of the messages, and makes room for those that
 * only wait. RabbitMQ fixes a consumer's prefetch, so a change means a new consumer, which comes with fresh credit.
 */
export class QueueConsumer {
  private tag?: string;
  private size: number;
  private inHand = 0;
  /** Those delivered under the current tag. */
  private creditUsed = 0;
  private recentLargest = 0;
  private renewal?: Promise<void>;
  private lastActive = 0;
  private fixed = false;
  /** The prefetch while messages take so long that none should wait for its turn. */
  private slowPrefetch?: number;
  private readonly pace: Pace;

  constructor(
    private readonly channel: OpenChannel,
    private readonly owner: ConsumerOwner,
  ) {
    this.size = Math.min(owner.prefetch, SMALLEST_WINDOW);
    this.pace = new Pace(owner.fastPrefetch ?? Infinity);
  }

  /** Then the window has room to spare, and acks need not hurry. */
  get isFast(): boolean {
    return this.size > this.owner.prefetch;
  }

  get isSlow(): boolean {
    return this.slowPrefetch !== undefined;
  }

  /** Goes on with a smaller prefetch. No message arrives during `between`, so what it requeues keeps its order. */
  async slowDown(prefetch: number, between: () => void): Promise<void> {
    if (this.renewal || this.fixed) return;
    this.slowPrefetch = prefetch;
    await this.renew(Math.min(prefetch, this.size), between);
  }

  endSlowDown(): void {
    this.slowPrefetch = undefined;
    this.review();
  }

  start(): Promise<void> {
    return this.renew(this.size);
  }

  onSettled({ fields }: ConsumeMessage): void {
    this.inHand--;
    this.pace.count((this.lastActive = performance.now()));
    if (fields.consumerTag === this.tag) this.creditUsed--;
    else this.review();
  }

  review(): void {
    if (this.renewal || this.fixed || this.recentLargest === 0) return;
    const prefetch =
      this.slowPrefetch ?? ((this.pace.isFast && this.owner.fastPrefetch) || this.owner.prefetch);
    const affordable = Math.max(SMALLEST_WINDOW, Math.floor(BUDGET_BYTES / this.recentLargest));
    const wanted = Math.min(prefetch, affordable, LARGEST_WINDOW);
    const resize = wanted > this.size ? wanted >= Math.min(this.size * 2, prefetch) : wanted * 2 <= this.size;
    const starved = this.creditUsed >= this.size && (this.inHand - this.owner.waiting()) * 2 < this.size;
    // A failure closes the channel, and the endpoint starts again.
    if (resize || starved) this.renew(wanted).catch(ignore);
  }

  /** A consumer stays with the queue that it began on. A new one goes to the queue that has the name now. */
  renewIfIdle(): void {
    if (this.renewal || this.fixed || this.inHand > 0 || performance.now() - this.lastActive < IDLE_MS)
      return;
    this.renew(this.size).catch(ignore);
  }

  /** Lifts the limit, to empty a queue that is about to be deleted. */
  async takeEverything(): Promise<void> {
    await this.fix();
    await this.renew(0);
  }

  async cancel(): Promise<void> {
    await this.fix();
    if (this.tag) await this.channel.raw.cancel(this.tag);
  }

  /** Ends the resizing, so that the broker counts exactly one consumer on this channel. */
  async fix(): Promise<void> {
    this.fixed = true;
    await this.renewal;
  }

  private renew(size: number, between?: () => void): Promise<void> {
    const replace = async () => {
      const { raw } = this.channel;
      const previous = this.tag;
      // A quorum queue requeues what is on its way to a cancelled consumer, and a second one would overtake that.
      const overlaps = this.owner.temporary && !between;
      if (previous && !overlaps) await raw.cancel(previous).then(between);
      await raw.prefetch(size);
      this.size = size;
      this.creditUsed = 0;
      this.lastActive = performance.now();
      this.tag = randomUUID().slice(0, 8);
      await this.owner.answerTo(raw.consume(this.owner.queue, this.onDelivery, { consumerTag: this.tag }));
      if (previous && overlaps) await raw.cancel(previous);
      this.renewal = undefined;
      this.review();
    };
    return (this.renewal = replace());
  }

  private readonly onDelivery = (message: ConsumeMessage | null): void => {
    if (!message) return void this.channel.close(new Error('the broker cancelled the consumer'));
    this.inHand++;
    if (message.fields.consumerTag === this.tag) this.creditUsed++;
    this.recentLargest = Math.max(message.content.length, this.recentLargest * 0.99, 1);
    this.owner.onMessage(message);
    this.review();
  };
}
