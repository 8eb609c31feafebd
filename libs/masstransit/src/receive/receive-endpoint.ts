import { EventEmitter, setMaxListeners } from 'node:events';
import { codeOf, ignore, messageOf, pause, within } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import { AFTER_UNLISTING_MS, outlastDeadNode, watchListing } from '../broker/dead-node';
import { declare, keepDeclared } from '../broker/declare';
import { inspectQueue } from '../broker/inspect';
import { keepOpen } from '../broker/keep-open';
import type { OpenChannel } from '../broker/open-channel';
import type { Bus } from '../bus/bus';
import { ReplyCode } from '../wire/errors';
import { durableEndpoint, mergeTopologies, sharedTemporaryEndpoint, type Topology } from '../wire/topology';
import { AckBatcher } from './ack-batcher';
import { Deliveries, type Session } from './deliveries';
import type { EndpointOptions } from './endpoint-options';
import { QueueConsumer } from './queue-consumer';

export type EndpointState = 'starting' | 'consuming' | 'standing-by' | 'closed';

const REBIND_MS = 30_000;
const logger = new Logger('MassTransit');

/** Consumes one queue until it is closed, through every failure of the broker. Emits `change`. */
export class ReceiveEndpoint extends EventEmitter {
  state: EndpointState = 'starting';

  private readonly topology: Topology;
  private readonly deliveries: Deliveries;
  private readonly closing = new AbortController();
  private readonly stopped = new AbortController();
  private readonly ended: Promise<void>;
  private session?: Session;
  private problem?: string;

  constructor(
    private readonly bus: Bus,
    private readonly options: EndpointOptions,
  ) {
    super();
    const own = (options.temporary ? sharedTemporaryEndpoint : durableEndpoint)(options.queue);
    this.topology = mergeTopologies(own, options.topology ?? {});
    setMaxListeners(0, this.stopped.signal);
    this.deliveries = new Deliveries(bus, options, this.stopped.signal);
    this.ended = this.run();
  }

  /** Why it is starting or standing by. */
  get reason(): string | undefined {
    return this.state === 'closed' ? undefined : (this.bus.receiving.reason ?? this.problem);
  }

  /** Stops taking messages, and resolves once those in hand are settled. */
  close(): Promise<void> {
    this.closing.abort();
    return this.ended;
  }

  /** Acknowledges what is finished and leaves the rest to the broker. The connection must be closed next. */
  async abandon(): Promise<void> {
    this.closing.abort();
    this.stopped.abort();
    this.session?.acks.flush();
    const channelClosed = this.session?.channel.close();
    this.change('closed');
    await within(1000, Promise.all([channelClosed, this.deliveries.leave()]));
  }

  private async run(): Promise<void> {
    await keepOpen(this.closing.signal, {
      open: (signal) => this.bus.receiving.open(signal),
      serve: (channel) => this.serve(channel),
      onFailure: (error) => this.onFailure(error),
    });
    this.stopped.abort();
    await this.deliveries.allSettled();
    await this.deliveries.leave();
    this.change('closed');
  }

  private async serve(channel: OpenChannel): Promise<void> {
    const { queue, prefetch, fastPrefetch, temporary } = this.options;
    const { queues, ...routes } = this.topology;
    const answerTo = <T>(request: Promise<T>) =>
      temporary ? outlastDeadNode(this.bus.receiving, queue, request) : request;
    const consumer = new QueueConsumer(channel, {
      queue,
      temporary,
      prefetch,
      fastPrefetch,
      answerTo,
      waiting: () => this.deliveries.waiting,
      onMessage: (message) => this.deliveries.take(session, message),
    });
    const session: Session = (this.session = { channel, consumer, acks: new AckBatcher(channel) });
    void channel.ended.then(() => this.deliveries.onChannelLost(session));

    await answerTo(declare(channel.raw, { queues }));
    // Consuming comes before binding, so a sender never finds the queue newly bound and unattended.
    await consumer.start();
    await declare(channel.raw, routes);
    if (this.problem) logger.log(`Consuming ${queue}`);
    this.change('consuming');

    await this.consumeUntilClosed(session, routes);
    await this.finish(session);
  }

  private async consumeUntilClosed(session: Session, routes: Topology): Promise<void> {
    const { channel, consumer } = session;
    const { queue, temporary, turns } = this.options;
    const { signal } = this.closing;
    const overdue =
      turns &&
      setInterval(
        () => void this.deliveries.withdrawOverdue(session, turns).catch(ignore),
        turns.longestMs / 8,
      );
    if (temporary)
      watchListing(this.bus.receiving, channel, queue, signal, () => consumer.renewIfIdle()).catch(ignore);
    try {
      await keepDeclared(channel, routes, REBIND_MS, signal);
    } catch (error) {
      if (temporary && codeOf(error) === ReplyCode.notFound) {
        // Health must not say `consuming` during the pause.
        this.onFailure(error);
        await pause(AFTER_UNLISTING_MS, signal);
      }
      throw error;
    } finally {
      clearInterval(overdue);
    }
  }

  private async finish({ channel, consumer, acks }: Session): Promise<void> {
    const { queue, temporary } = this.options;
    if (temporary) await this.leaveTemporaryQueue(channel, consumer);
    else await consumer.cancel();
    this.stopped.abort();
    await this.deliveries.allSettled();
    acks.flush();
    if (!temporary) await channel.flushAcks(queue);
  }

  /** The last consumer takes the queue with it, so it first turns senders away and then takes what is left. */
  private async leaveTemporaryQueue({ raw }: OpenChannel, consumer: QueueConsumer): Promise<void> {
    const { queue } = this.options;
    await consumer.fix();
    if ((await raw.checkQueue(queue)).consumerCount > 1) return consumer.cancel();
    await raw.unbindQueue(queue, queue, '');
    const isEmpty = () => pause(10).then(async () => (await raw.checkQueue(queue)).messageCount === 0);
    if (!(await isEmpty())) {
      await consumer.takeEverything();
      while (!(await isEmpty()));
    }
    await consumer.cancel();
    // A replica that joined meanwhile may have lost its binding to the unbind above.
    if (!(await inspectQueue(this.bus.receiving, queue))?.consumerCount) return;
    const { exchanges, bindings } = this.topology;
    await this.bus.receiving.use((other) => declare(other.raw, { exchanges, bindings })).catch(ignore);
  }

  private onFailure(error: unknown): void {
    const { queue } = this.options;
    const locked = codeOf(error) === ReplyCode.locked;
    const problem = locked ? `another service owns ${queue}` : messageOf(error);
    if (problem !== this.problem && this.bus.receiving.state === 'connected') {
      if (locked) logger.log(`Standing by: ${problem}`);
      else logger.warn(`Not consuming ${queue}, trying again: ${problem}`);
    }
    this.change(locked ? 'standing-by' : 'starting', problem);
  }

  private change(state: EndpointState, problem?: string): void {
    if (this.state === 'closed') return;
    this.state = state;
    this.problem = problem;
    this.emit('change');
  }
}
