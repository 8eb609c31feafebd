import { InFlight, pause } from '@dataflow-host/common';
import type { ConsumeMessage } from 'amqplib';
import type { OpenChannel } from '../broker/open-channel';
import type { Bus } from '../bus/bus';
import { type Destination, queueDestination } from '../send/destination';
import { copyOf, identityOf, isNearDeliveryLimit } from '../wire/copy';
import type { Frame } from '../wire/envelope';
import { HAND_BACK_COUNT, REDELIVERY_COUNT } from '../wire/fault';
import type { AckBatcher } from './ack-batcher';
import { AttemptJournal } from './attempt-journal';
import { CrashGuard } from './crash-guard';
import type { Delivery, DeliveryOutcome } from './delivery';
import { Dispatcher } from './dispatcher';
import type { EndpointOptions } from './endpoint-options';
import type { QueueConsumer } from './queue-consumer';
import { countedCopy, delayDestination, redeliveriesOf } from './redelivery';

/** What belongs to one life of an endpoint's channel. */
export interface Session {
  readonly channel: OpenChannel;
  readonly acks: AckBatcher;
  readonly consumer: QueueConsumer;
}

class Handling implements Delivery {
  /** A message is `withdrawn` when it has gone back to the queue before its handler began. */
  state: 'waiting' | 'begun' | 'withdrawn' = 'waiting';
  outcome?: Promise<DeliveryOutcome>;
  readonly arrivedAt = performance.now();
  readonly channel: OpenChannel;
  readonly isRepeated: boolean;

  constructor(
    readonly session: Session,
    readonly message: ConsumeMessage,
    readonly verdict?: Error,
  ) {
    this.channel = session.channel;
    this.isRepeated = message.fields.redelivered;
  }

  begin(): boolean {
    if (this.state === 'waiting') this.state = 'begun';
    return this.state === 'begun';
  }
}

const HAND_BACK_PAUSE_MS = 1000;
const MOST_ORPHANS = 10_000;

/** The messages that an endpoint has in hand, from delivery to acknowledgement. They may outlive their channel. */
export class Deliveries {
  /** How many handlers wait for another service. */
  waiting = 0;

  private readonly dispatcher: Dispatcher;
  private readonly journal: AttemptJournal;
  private readonly guard: CrashGuard;
  private readonly inHand = new InFlight<Handling>();
  /** Runs whose channel was lost. If the message comes back here, it takes over that run's outcome. */
  private readonly orphans = new Map<string, Promise<DeliveryOutcome>>();
  private readonly idleWaiters: (() => void)[] = [];
  private session?: Session;

  constructor(
    private readonly bus: Bus,
    private readonly options: EndpointOptions,
    /** Aborts once the endpoint takes no more messages. */
    private readonly stopped: AbortSignal,
  ) {
    this.dispatcher = new Dispatcher({ bus, stopped, beginWaiting: () => this.beginWaiting() }, options);
    this.journal = new AttemptJournal(bus, options.queue);
    this.guard = new CrashGuard(this.journal, () => this.idle(), !options.temporary);
  }

  take(session: Session, message: ConsumeMessage): void {
    this.session = session;
    session.acks.unfinished.add(message);
    if (message.fields.redelivered) this.takeAgain(session, message);
    else if (this.guard.busy) this.admit(session, message);
    else void this.track(new Handling(session, message));
  }

  /** See `EndpointOptions.turns`. */
  async withdrawOverdue(session: Session, { concurrency, longestMs }: NonNullable<EndpointOptions['turns']>) {
    const waiting = () =>
      [...this.inHand].filter((each) => each.session === session && each.state === 'waiting');
    const [oldest] = waiting();
    if (!oldest || performance.now() - oldest.arrivedAt < longestMs) return;
    await session.consumer.slowDown(concurrency, () => {
      for (const handling of waiting()) {
        handling.state = 'withdrawn';
        this.release(handling, false);
      }
    });
  }

  onChannelLost(session: Session): void {
    for (const handling of this.inHand) {
      const id = handling.session === session && identityOf(handling.message);
      if (id && handling.outcome) this.orphans.set(id, handling.outcome);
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
    const id = this.orphans.size > 0 ? identityOf(message) : undefined;
    const orphan = id === undefined ? undefined : this.orphans.get(id);
    if (id) this.orphans.delete(id);
    if (!orphan && !isNearDeliveryLimit(message)) return this.admit(session, message);

    const handling = new Handling(session, message);
    handling.begin();
    const replace = async (): Promise<DeliveryOutcome> =>
      (await this.republish(handling, copyOf(message))) ? 'handled' : 'handed-back';
    void this.track(handling, orphan ?? replace());
  }

  private admit(session: Session, message: ConsumeMessage): void {
    const start = (verdict?: Error) => this.track(new Handling(session, message, verdict));
    this.guard.admit({ message, channel: session.channel, isRepeated: message.fields.redelivered, start });
  }

  private async track(handling: Handling, known?: Promise<DeliveryOutcome>): Promise<void> {
    this.inHand.add(handling);
    const outcome = await (handling.outcome = known ?? this.dispatcher.dispatch(handling));
    if (!handling.begin()) return;
    if (outcome === 'postponed') this.release(handling, await this.postpone(handling));
    else this.release(handling, outcome !== 'handed-back' || (await this.handBack(handling)));
  }

  private release(handling: Handling, isSettled: boolean): void {
    const { session, message, arrivedAt } = handling;
    if (isSettled) session.acks.ack(message, session.consumer.isFast);
    else session.acks.requeue(message);
    const { turns } = this.options;
    if (session.consumer.isSlow && turns && performance.now() - arrivedAt < turns.longestMs / 8 && isSettled)
      session.consumer.endSlowDown();
    session.consumer.onSettled(message);
    this.inHand.delete(handling);
    if (this.inHand.size === 0 && this.idleWaiters.length > 0)
      this.idleWaiters.splice(0).forEach((wake) => wake());
  }

  private postpone(handling: Handling): Promise<boolean> {
    const { queue, redelivery = [] } = this.options;
    const to = delayDestination(queue, redelivery[redeliveriesOf(handling.message)] ?? 0);
    return this.republish(handling, countedCopy(handling.message, REDELIVERY_COUNT), to);
  }

  /**
   * Requeueing keeps a message's place and expiry, but counts towards a quorum queue's delivery limit.
   * So it is for requests and for shutdown; what may be handed back again and again is republished.
   */
  private async handBack(handling: Handling): Promise<boolean> {
    await pause(HAND_BACK_PAUSE_MS, this.stopped);
    if (this.options.temporary || this.stopped.aborted) return false;
    return this.republish(handling, countedCopy(handling.message, HAND_BACK_COUNT));
  }

  private republish({ channel }: Handling, copy: Frame, to?: Destination): Promise<boolean> {
    return this.bus.publisher
      .send(to ?? queueDestination(this.options.queue), copy, channel)
      .catch(() => false);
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
    return new Promise((resolve) => (this.inHand.size === 0 ? resolve() : this.idleWaiters.push(resolve)));
  }
}
