import {
  type Cancellation,
  identityOf,
  type DeliveryOutcome,
  redeliveriesOf,
} from '@dataflow-host/masstransit';
import type { ConsumeMessage } from 'amqplib';
import type { QueuedEvent, RunOutcome } from '../../ordering/key-queues';
import type { WaitingQueue, WaitingState } from './waiting-queue';

/** What the events of one partition share, for the life of its channels. */
export interface EventHome {
  readonly channel: Cancellation;
  readonly waiting: WaitingQueue;
  /** The identities of the events that were handled last. */
  readonly handled: { has(id: string): boolean; add(id: string): void };
  dispatch(message: ConsumeMessage, key: string | undefined, isRepeated: boolean): Promise<DeliveryOutcome>;
  /** For a message of the partition's own queue. */
  acknowledge(message: ConsumeMessage): void;
  /** Resolves when the acknowledgements so far have left the process. */
  acknowledged(): Promise<unknown>;
}

/** An ordered event on the broker: a delivery from its partition's queue, until it moves to the waiting queue. */
export class BrokerEvent implements QueuedEvent {
  dueAt = 0;
  redeliveries = 0;
  position?: number;
  private storing?: Promise<unknown>;
  /** The body of a stored event, from its run until it has been stored again. */
  private lastRun?: ConsumeMessage;

  private constructor(
    private readonly home: EventHome,
    readonly key: string | undefined,
    private isRepeated: boolean,
    private delivery?: ConsumeMessage,
  ) {}

  static delivered(home: EventHome, key: string | undefined, message: ConsumeMessage): BrokerEvent {
    const event = new BrokerEvent(home, key, message.fields.redelivered, message);
    event.redeliveries = redeliveriesOf(message);
    return event;
  }

  static stored(home: EventHome, { key, ...state }: WaitingState): BrokerEvent {
    return Object.assign(new BrokerEvent(home, key, true), state);
  }

  async run(): Promise<RunOutcome> {
    const { home } = this;
    if (this.storing) await this.storing;
    const message = this.delivery ?? (await home.waiting.read(this.position!));
    if (!message || home.channel.aborted) return 'handed-back';
    // After a failure of the sender, the router or the broker, a row of events can come twice: 1, 2, 1, 2.
    const id = identityOf(message);
    if (id && home.handled.has(id)) return 'finished';

    const outcome = await home.dispatch(message, this.key, this.isRepeated);
    if (outcome === 'handled' && id) home.handled.add(id);
    if (outcome === 'postponed') this.lastRun = message;
    this.isRepeated = outcome === 'handed-back';
    return outcome === 'handled' || outcome === 'set-aside' ? 'finished' : outcome;
  }

  async store(): Promise<void> {
    const { home, key, dueAt, redeliveries, delivery } = this;
    const message = this.lastRun ?? delivery!;
    this.lastRun = undefined;
    const written = home.waiting.write(message, { key, position: this.position!, dueAt, redeliveries });
    await (this.storing = Promise.all([written, this.storing]).then(([isWritten]) => {
      if (!isWritten || !this.delivery) return;
      home.acknowledge(this.delivery);
      this.delivery = undefined;
    }));
  }

  /** The next event of the key starts only after this, so that a crash repeats at most the one that was running. */
  async remove(): Promise<void> {
    const { home, position } = this;
    if (position === undefined) home.acknowledge(this.delivery!);
    else await Promise.resolve(this.storing).then(() => home.waiting.remove(position));
    await home.acknowledged();
  }
}
