import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { HandBackError, InFlight, within } from '@dataflow-host/common';
import {
  AckBatcher,
  AttemptJournal,
  CrashGuard,
  Dispatcher,
  isNearDeliveryLimit,
  type OpenChannel,
  type DeliveryOutcome,
} from '@dataflow-host/masstransit';
import type { ConsumeMessage } from 'amqplib';
import { type KeyQueue, KeyQueues } from '../../ordering/key-queues';
import type { PartitionNames } from '../wire/names';
import { BrokerEvent, type EventHome } from './broker-event';
import { keyInHeader, readKey } from './order-keys';
import type { OrderedPipeline } from './ordered-pipeline';
import type { Window } from './sole-consumer';
import { WaitingQueue } from './waiting-queue';

const LOOK_EVERY_MS = 250;
/** A key whose run takes this long must not keep the prefetch full with its later events. */
const STUCK_AFTER_MS = 2000;
/** A run may end in good order after its channel is lost. The next holder of the lease waits longer before it starts. */
const GRACE_MS = 750;

/** The work on one partition, for the life of its two channels. */
export class PartitionSession implements EventHome {
  readonly waiting: WaitingQueue;
  readonly queues: KeyQueues;
  readonly handled: EventHome['handled'];

  private readonly acks: AckBatcher;
  private readonly dispatcher: Dispatcher;
  private readonly journal: AttemptJournal;
  private readonly guard: CrashGuard;
  private readonly lost = new AbortController();
  private readonly runs = new InFlight<Promise<DeliveryOutcome>>();
  /** The deliveries that are not acknowledged yet, oldest first. */
  private readonly unsettled = new InFlight<{ queue: KeyQueue; arrivedAt: number }, ConsumeMessage>();
  /** Only while the waiting queue is being loaded. */
  private found? = new Map<number, BrokerEvent>();
  /** Only the first event of a key can have been running when an earlier process died. */
  private readonly resumedKeys = new Set<string>();
  private flush?: Promise<unknown>;

  constructor(
    private readonly pipeline: OrderedPipeline,
    private readonly names: PartitionNames,
    readonly channel: OpenChannel,
    private readonly waitingChannel: OpenChannel,
    private readonly window: Window,
  ) {
    const { bus, endpoint, concurrency, handled } = pipeline;
    setMaxListeners(0, this.lost.signal);
    this.handled = handled;
    this.acks = new AckBatcher(channel);
    this.queues = new KeyQueues(endpoint.redelivery ?? [], concurrency);
    this.dispatcher = new Dispatcher({ bus, stopped: this.lost.signal }, endpoint);
    this.journal = new AttemptJournal(bus, names.queue);
    this.guard = new CrashGuard(this.journal, () => Promise.all(this.runs), true);
    this.waiting = new WaitingQueue(bus, waitingChannel, names.waitingQueue, (state) => {
      const event = BrokerEvent.stored(this, state);
      if (this.found) this.found.set(state.position, event);
      else this.queues.add(event);
    });
    void waitingChannel.ended.then((reason) => channel.close(reason));
    void channel.ended.then((reason) => waitingChannel.close(reason));
  }

  /** @param takesNew Otherwise only the stored events are worked off. */
  async serve(stopped: AbortSignal, takesNew: boolean): Promise<void> {
    const { channel } = this;
    const timer = setInterval(() => this.look(), LOOK_EVERY_MS);
    try {
      await this.waiting.load();
      this.queues.resume([...this.found!.values()]);
      this.found = undefined;
      if (takesNew) await this.window.consume(channel, this.names.queue, (message) => this.take(message));
      await channel.until(stopped);
      await Promise.race([this.queues.stop(), channel.ended]);
      this.acks.flush();
      await channel.flushAcks(this.names.queue);
      await this.waitingChannel.flushAcks(this.names.waitingQueue);
    } finally {
      clearInterval(timer);
      const idle = this.queues.stop();
      void channel.close();
      await within(GRACE_MS, idle);
      this.lost.abort(new HandBackError(`Another replica may take over ${this.names.queue}`));
      await idle;
      this.journal.endAll();
      await this.journal.flush();
    }
  }

  get isLoaded(): boolean {
    return !this.found;
  }

  dispatch(message: ConsumeMessage, key: string | undefined, isRepeated: boolean): Promise<DeliveryOutcome> {
    const { channel, queues } = this;
    const start = async (verdict?: Error) => {
      const begin = () => !queues.isStopped && !channel.aborted;
      const run = this.dispatcher.dispatch({
        message,
        channel,
        isRepeated,
        verdict,
        begin,
        signal: this.lost.signal,
      });
      this.runs.add(run);
      this.pipeline.running++;
      const outcome = await run;
      this.pipeline.running--;
      this.runs.delete(run);
      return outcome;
    };
    const isSuspect = isRepeated && (key === undefined || !this.resumedKeys.has(key));
    if (isSuspect && key !== undefined) this.resumedKeys.add(key);
    if (!isSuspect && !this.guard.busy) return start();
    return new Promise((resolve) => {
      // The guard must start it even after the channel's end, or this would never resolve. It then hands itself back.
      const always = { aborted: false };
      this.guard.admit({
        message,
        channel: always,
        isRepeated: isSuspect,
        start: (verdict) => start(verdict).then(resolve),
      });
    });
  }

  acknowledge(message: ConsumeMessage): void {
    this.unsettled.delete(message);
    this.window.release(message);
    this.acks.ack(message);
  }

  /** The batcher writes in this turn of the event loop, and amqplib passes that to the socket in the next. */
  acknowledged(): Promise<unknown> {
    return (this.flush ??= nextTurn().then(() => {
      this.flush = undefined;
      this.acks.flush();
      return nextTurn();
    }));
  }

  private take(message: ConsumeMessage): void {
    const { bus, ordering, routes } = this.pipeline;
    const isRouted = this.names.queue !== routes.names.events;
    const key = isRouted ? keyInHeader(message) : ordering && readKey(bus, ordering, message);
    this.acks.unfinished.add(message);
    if (this.queues.isStopped) return;
    const queue = this.queues.add(BrokerEvent.delivered(this, key, message));
    this.unsettled.add({ queue, arrivedAt: performance.now() }, message);
    const isCrowding = queue.stored >= this.window.size && this.queues.hasRoom;
    if (isCrowding || isNearDeliveryLimit(message)) void this.queues.store(queue);
  }

  /** Stores the events that near the broker's consumer timeout, or keep other keys from being delivered. */
  private look(): void {
    const { queues, window, pipeline } = this;
    const now = performance.now();
    this.waiting.renewOlderThan(pipeline.longestWaitMs);
    const couldRunMore = window.isFull && pipeline.running < pipeline.concurrency;
    for (const { queue, arrivedAt } of this.unsettled) {
      const unstored = queue.events.length - queue.stored;
      if (unstored === 0) continue;
      const isHot = unstored > window.size / 4 && now - arrivedAt > LOOK_EVERY_MS * 2;
      const isStuck = unstored > 1 && now - queue.firstSince > STUCK_AFTER_MS;
      const isInTheWay = couldRunMore && queues.hasRoom && (isHot || isStuck);
      if (isInTheWay || now - arrivedAt > pipeline.longestWaitMs) void queues.store(queue);
    }
  }
}
