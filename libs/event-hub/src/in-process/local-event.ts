import { HandBackError } from '@dataflow-host/common';
import { RedeliverError } from '../contract/errors';
import type { IncomingMessage } from '../contract/messages';
import type { EventHandler } from '../contract/transport';
import type { QueuedEvent, RunOutcome } from '../ordering/key-queues';
import type { WaitingEvent, WaitingEventsStore } from '../state-folder/waiting-events.store';

/** What the events of one subscription share. */
export interface LocalReceiver {
  readonly handler: EventHandler;
  readonly redelivery: readonly number[];
  readonly store: WaitingEventsStore;
  /** Rejects with `HandBackError` if the event cannot be set aside. */
  readonly setAside: (message: IncomingMessage, error: unknown) => Promise<void>;
  /** Repeats a step on the state folder until it succeeds. Gives up, with false, when the subscription closes or needs no state folder. */
  readonly persist: (step: () => Promise<void>) => Promise<boolean>;
  readonly closed: AbortSignal;
}

/** Whoever sent the event in this process. It waits until the event is handled or stored. */
export interface Sender {
  readonly message: IncomingMessage;
  readonly hasCaller?: boolean;
  resolve(): void;
  reject(error: unknown): void;
}

/** An event without a broker. */
export class LocalEvent implements QueuedEvent {
  dueAt: number;
  redeliveries: number;
  position?: number;
  readonly key: string | undefined;
  /** Kept in memory only while it runs, or is not stored yet. */
  private message?: IncomingMessage;
  private isRunning = false;
  private isGone = false;

  constructor(
    private readonly receiver: LocalReceiver,
    { key, position, dueAt = 0, redeliveries = 0 }: Partial<WaitingEvent>,
    private sender?: Sender,
  ) {
    this.key = key;
    this.position = position;
    this.dueAt = dueAt;
    this.redeliveries = redeliveries;
    this.message = sender?.message;
  }

  get isUrgent(): boolean {
    return this.sender?.hasCaller === true;
  }

  async run(): Promise<RunOutcome> {
    this.isRunning = true;
    const message = await this.load();
    const outcome = message ? await this.handle(message) : this.withoutMessage();
    this.isRunning = false;
    return outcome;
  }

  async store(): Promise<void> {
    const { store, persist, closed } = this.receiver;
    const { key, dueAt, redeliveries } = this;
    // Whoever waited for the event will be gone by the time that it runs.
    const message = { ...this.message!, awaitedBy: undefined, isReplay: undefined };
    const event = { key, position: this.position!, dueAt, redeliveries, message };
    await store.inTurn(async () => {
      if (await persist(() => store.write(event))) this.sender?.resolve();
      // Without a state folder, the sender goes on waiting for the run.
      else if (!closed.aborted) return;
      else this.sender?.reject(new HandBackError(`An event cannot be stored in ${store.folder}`));
      this.sender = undefined;
      if (!this.isRunning && !this.message?.isReplay) this.message = undefined;
    });
  }

  async remove(): Promise<void> {
    const { store, persist } = this.receiver;
    const { position } = this;
    if (position !== undefined)
      await store.inTurn(async () => void (await persist(() => store.remove(position))));
    this.sender?.resolve();
  }

  private async load(): Promise<IncomingMessage | undefined> {
    const { store, persist } = this.receiver;
    if (this.message) return this.message;
    await persist(async () => {
      this.message = (await store.read(store.pathOf(this.position!)))?.message;
      this.isGone = !this.message;
    });
    return this.message;
  }

  /** Another process with the same state folder may have run it. */
  private withoutMessage(): RunOutcome {
    return this.isGone ? 'finished' : 'handed-back';
  }

  private async handle(stored: IncomingMessage): Promise<RunOutcome> {
    const { handler, redelivery, setAside } = this.receiver;
    const mayRedeliver = this.redeliveries < redelivery.length;
    const message = { ...stored, attempt: this.redeliveries + 1 };
    if (stored.isReplay) this.message = { ...stored, isReplay: undefined };
    try {
      await handler(message, { mayRedeliver, begin: () => true });
      return 'finished';
    } catch (error) {
      if (error instanceof RedeliverError && mayRedeliver) return 'postponed';
      // As on a broker, it keeps its place, so that no later event of its key overtakes it.
      return setAside(message, error).then(
        () => 'finished',
        () => 'handed-back',
      );
    }
  }
}
