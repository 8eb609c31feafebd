import { basename, join } from 'node:path';
import { messageOf, pause } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import { RedeliverError } from '../contract/errors';
import type { IncomingMessage } from '../contract/messages';
import type { EventHandler, EventOptions } from '../contract/transport';
import { KeyQueues } from '../ordering/key-queues';
import { moveRecord } from '../state-folder/durable-file';
import type { WaitingEventsStore } from '../state-folder/waiting-events.store';
import { LocalEvent, type LocalReceiver } from './local-event';

/**
 * An event that waits this long behind its key is stored, since the run ahead of it may be the one that sent it. So is
 * one that keeps a caller waiting this long.
 */
const STORE_AFTER_MS = 1000;
const RETRY_MS = 1000;
const logger = new Logger('EventHub');

/** Orders and redelivers the events of one subscription, without a broker. */
export class LocalEvents {
  /** Why events cannot be stored. */
  problem?: string;
  readonly queues: KeyQueues;
  private readonly receiver: LocalReceiver;
  private readonly closed = new AbortController();
  private readonly loaded: Promise<unknown>;
  private isLoaded = false;
  private timer?: NodeJS.Timeout;

  /** @param previous Resolves when the subscription before this one has let go of the store. */
  constructor(
    handler: EventHandler,
    private readonly options: EventOptions,
    private readonly places: { store: WaitingEventsStore; damagedFolder: string },
    setAside: LocalReceiver['setAside'],
    previous?: Promise<unknown>,
  ) {
    const { redelivery = [], concurrency } = options;
    this.queues = new KeyQueues(redelivery, concurrency);
    this.receiver = {
      handler,
      redelivery,
      store: places.store,
      setAside,
      persist: (step) => this.persist(step),
      closed: this.closed.signal,
    };
    this.loaded = Promise.resolve(previous)
      .then(() => this.persist(() => this.load()))
      .then(() => (this.isLoaded = true));
  }

  get backlog(): number {
    return this.isLoaded ? this.queues.counts.backlog : 1;
  }

  /** Resolves once the event is handled or stored. Rejects with the failure of an event that must be set aside. */
  accept(message: IncomingMessage, hasCaller?: boolean): Promise<void> {
    const { ordering, redelivery = [] } = this.options;
    if (ordering || hasCaller)
      return this.enqueue(message, { key: ordering?.keyOf(message.value) }, hasCaller);
    if (redelivery.length === 0) return this.receiver.handler(message, LAST_ATTEMPT);
    return this.receiver.handler(message, FIRST_OF_SEVERAL).catch((error: unknown) => {
      if (!(error instanceof RedeliverError)) throw error;
      const postponed = { dueAt: Date.now() + redelivery[0]!, redeliveries: 1 };
      return this.enqueue({ ...message, isReplay: undefined }, postponed);
    });
  }

  /** Lets the runs under way end, and stores the events that have not had their turn. */
  async close(): Promise<void> {
    clearInterval(this.timer);
    const stopped = this.queues.stop();
    this.closed.abort();
    await this.loaded;
    await Promise.all([stopped, ...this.queues.unstored().map((queue) => this.queues.store(queue))]);
  }

  private async enqueue(
    message: IncomingMessage,
    state: { key?: string; dueAt?: number; redeliveries?: number },
    hasCaller?: boolean,
  ) {
    if (!this.isLoaded) await this.loaded;
    if (!this.queues.isStopped)
      this.timer ??= setInterval(() => this.storeStalled(), STORE_AFTER_MS / 2).unref();
    await new Promise<void>((resolve, reject) => {
      const queue = this.queues.add(
        new LocalEvent(this.receiver, state, { message, hasCaller, resolve, reject }),
      );
      if (state.dueAt || this.queues.isStopped) void this.queues.store(queue);
    });
  }

  private storeStalled(): void {
    const stalledSince = performance.now() - STORE_AFTER_MS;
    for (const queue of this.queues.unstored()) {
      const { dueAt, isUrgent } = queue.events[0]!;
      const wasHandedBack = dueAt > 0;
      const isStalled =
        wasHandedBack || ((queue.events.length > 1 || isUrgent) && queue.firstSince < stalledSince);
      if (isStalled && this.queues.hasRoom) void this.queues.store(queue);
    }
  }

  private async load(): Promise<void> {
    const { store, damagedFolder } = this.places;
    const events: LocalEvent[] = [];
    for (const path of await store.paths()) {
      const stored = await store.read(path).catch((error: unknown) => {
        logger.error(`A waiting event is set aside in ${damagedFolder}: ${messageOf(error)}`);
        return moveRecord(path, join(damagedFolder, basename(path)));
      });
      if (stored) events.push(new LocalEvent(this.receiver, stored));
    }
    this.queues.resume(events);
  }

  private async persist(step: () => Promise<void>): Promise<boolean> {
    for (;;) {
      try {
        await step();
        this.problem = undefined;
        return true;
      } catch (error) {
        const problem = `waiting events cannot be kept in ${this.places.store.folder}: ${messageOf(error)}`;
        if (problem !== this.problem && this.isInUse) logger.error(`Trying again, as ${problem}`);
        if (this.isInUse) this.problem = problem;
        if (this.closed.signal.aborted || !this.isInUse) return false;
        await pause(RETRY_MS, this.closed.signal);
      }
    }
  }

  /** Otherwise only events of an earlier configuration can be in the store, and a state folder is not required. */
  private get isInUse(): boolean {
    return this.options.ordering !== undefined || Boolean(this.options.redelivery?.length);
  }
}

const LAST_ATTEMPT = { mayRedeliver: false, begin: () => true };
const FIRST_OF_SEVERAL = { ...LAST_ATTEMPT, mayRedeliver: true };
