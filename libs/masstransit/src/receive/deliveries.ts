import { InFlight, pause } from '@dataflow-host/common';
import type { ConsumeMessage } from 'amqplib';
import type { OpenChannel } from '../broker/open-channel';
import type { Bus } from '../bus';
import { queueDestination } from '../send/destination';
import { copyOf, deliveryCount, identityOf } from '../wire/copy';
import type { AckBatcher } from './ack-batcher';
import { AttemptJournal } from './attempt-journal';
import { CrashGuard } from './crash-guard';
import { Dispatcher, type Outcome } from './dispatcher';
import type { EndpointOptions } from './endpoint-options';
import type { QueueConsumer } from './queue-consumer';

/** What belongs to one life of an endpoint's channel. */
export interface Session {
  readonly channel: OpenChannel;
  readonly acks: AckBatcher;
  readonly consumer: QueueConsumer;
}

interface Handling {
  readonly message: ConsumeMessage;
  readonly session: Session;
  readonly outcome: Promise<Outcome>;
}

/** Half of the 20 after which RabbitMQ 4 drops a message from a quorum queue. */
const MOST_DELIVERIES = 10;
const HAND_BACK_PAUSE_MS = 1000;
const MOST_ORPHANS = 10_000;

/** The messages that an endpoint has in hand, from delivery to acknowledgement. They may outlive their channel. */
export class Deliveries {
  /** How many handlers wait for another service. */
  waiting = 0;

  private readonly dispatcher: Dispatcher;
  private readonly journal: AttemptJournal;
  private readonly guard: CrashGuard;
  private readonly runs = new InFlight<Handling>();
  /** Runs whose channel was lost. If the message comes back here, it takes over that run's outcome. */
  private readonly orphans = new Map<string, Promise<Outcome>>();
  private readonly idleWaiters: (() => void)[] = [];
  private session?: Session;

  constructor(
    private readonly bus: Bus,
    private readonly options: EndpointOptions,
    /** Aborts once the endpoint takes no more messages. */
    private readonly stopped: AbortSignal,
  ) {
    this.dispatcher = new Dispatcher({ bus, beginWaiting: () => this.beginWaiting() }, options);
    this.journal = new AttemptJournal(bus, options.queue);
    this.guard = new CrashGuard(this.journal, () => this.idle(), !options.temporary);
  }

  take(session: Session, message: ConsumeMessage): void {
    this.session = session;
    session.acks.unfinished.add(message);
    if (message.fields.redelivered) this.takeAgain(session, message);
    else if (this.guard.busy) this.admit(session, message);
    else void this.track(session, message, this.dispatcher.dispatch(message, session.channel));
  }

  onChannelLost(session: Session): void {
    for (const run of this.runs) {
      const id = run.session === session && identityOf(run.message);
      if (id) this.orphans.set(id, run.outcome);
    }
    for (const id of this.orphans.keys()) if (this.orphans.size > MOST_ORPHANS) this.orphans.delete(id);
    this.journal.endAll();
  }

  async allSettled(): Promise<void> {
    await this.guard.allStarted();
    await this.idle();
  }

  /** Records that this process did not die of the messages that it leaves unfinished. */
  async leave(): Promise<void> {
    this.journal.endAll();
    await this.journal.flush();
  }

  private takeAgain(session: Session, message: ConsumeMessage): void {
    const id = identityOf(message) ?? '';
    const orphan = this.orphans.get(id);
    this.orphans.delete(id);
    // A fresh copy starts the queue's count again.
    if (deliveryCount(message) >= MOST_DELIVERIES)
      void this.track(session, message, this.republish(session, message));
    else if (orphan) void this.track(session, message, orphan);
    else this.admit(session, message);
  }

  private admit(session: Session, message: ConsumeMessage): void {
    const { channel } = session;
    const start = (verdict?: Error) =>
      this.track(session, message, this.dispatcher.dispatch(message, channel, verdict));
    this.guard.admit({ message, channel, start });
  }

  private async track(session: Session, message: ConsumeMessage, outcome: Promise<Outcome>): Promise<void> {
    const run = { message, session, outcome };
    this.runs.add(run);
    const settled = (await outcome) === 'settled' || (await this.handBack(session, message)) === 'settled';
    if (settled) session.acks.ack(message, session.consumer.isFast);
    else session.acks.requeue(message);
    session.consumer.onSettled(message);
    this.runs.delete(run);
    if (this.runs.size === 0 && this.idleWaiters.length > 0)
      this.idleWaiters.splice(0).forEach((wake) => wake());
  }

  /**
   * Requeueing keeps a message's place and expiry, but counts towards a quorum queue's delivery limit.
   * So it is for requests and for shutdown; what may be handed back again and again is republished.
   */
  private async handBack(session: Session, message: ConsumeMessage): Promise<Outcome> {
    await pause(HAND_BACK_PAUSE_MS, this.stopped);
    return this.options.temporary || this.stopped.aborted ? 'handed-back' : this.republish(session, message);
  }

  private republish({ channel }: Session, message: ConsumeMessage): Promise<Outcome> {
    return this.bus.publisher.send(queueDestination(this.options.queue), copyOf(message), channel).then(
      () => 'settled',
      () => 'handed-back',
    );
  }

  private beginWaiting(): () => void {
    let ended = false;
    this.waiting++;
    this.session?.consumer.review();
    return () => {
      if (!ended) this.waiting--;
      ended = true;
    };
  }

  private idle(): Promise<void> {
    return new Promise((resolve) => (this.runs.size === 0 ? resolve() : this.idleWaiters.push(resolve)));
  }
}
