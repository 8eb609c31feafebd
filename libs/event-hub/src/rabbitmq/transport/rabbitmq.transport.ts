import { HandBackError, ignore, messageOf } from '@dataflow-host/common';
import {
  type Bus,
  MassTransitClient,
  MassTransitServer,
  RequestFaultError,
} from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import { setMaxListeners } from 'node:events';
import type { Coordination } from '../../contract/coordination';
import {
  type CommandHandler,
  type EventHandler,
  type EventOptions,
  type EventPolicy,
  type SendOptions,
  type TickOptions,
  type Transport,
  type EventStyle,
  type ExecuteHandler,
  type ExecuteOptions,
  type TransportStatus,
  type WaitingCounts,
  type QueueStatistics,
  type ReplayHandler,
  type RetireReport,
  type SubscribeOptions,
  type Subscription,
} from '../../contract/transport';
import { commandLocally } from '../../handlers/direct-requests';
import type {
  CommandReply,
  ExecuteReply,
  ExecuteRequest,
  PipelineAddress,
  PipelineMessage,
} from '../../contract/messages';
import { pipelineKey } from '../../contract/pipeline-key';
import { AutoSender } from '../topic-events/auto-sender';
import type { BrokerSetAsideStore } from '../set-aside/broker-set-aside.store';
import {
  readCommandReply,
  readExecuteReply,
  writeCommand,
  writeEvent,
  writeExecute,
} from '../wire/contracts';
import { QueueStatisticsReader } from './queue-statistics';
import { retire } from './retire';
import { partitionsOf } from '../wire/names';
import type { RoutesOf } from '../wire/routes';
import { EventSubscriptions } from './event-subscriptions';
import { Subscriber } from './subscriber';
import { translate, translateForRequest } from '../wire/transport-errors';

const logger = new Logger('EventHub');

/** OctoMesh's event hub, on the MassTransit server and client. */
export class RabbitMqTransport implements Transport {
  readonly description = 'rabbitmq';
  readonly confirmsWhenHandled = false;
  readonly statisticsCanLag = true;

  private readonly server: MassTransitServer;
  private readonly client: MassTransitClient;
  private readonly subscriber: Subscriber;
  private readonly events: EventSubscriptions;
  private readonly queueStatistics: QueueStatisticsReader;
  /** Those of the latest subscriptions, by pipeline. */
  private readonly policies = new Map<string, EventPolicy>();
  private readonly autoSenders = new Map<string, AutoSender>();
  private readonly closed = new AbortController();

  constructor(
    private readonly bus: Bus,
    private readonly routesOf: RoutesOf,
    private readonly setAside: BrokerSetAsideStore,
    private readonly coordination: Coordination,
    private readonly maxMessageBytes: number,
  ) {
    setMaxListeners(0, this.closed.signal);
    this.server = new MassTransitServer({ bus });
    this.client = new MassTransitClient({ bus });
    this.subscriber = new Subscriber(bus, this.server, routesOf);
    this.events = new EventSubscriptions(bus, this.server, coordination, routesOf);
    this.queueStatistics = new QueueStatisticsReader(bus);
  }

  get status(): TransportStatus {
    return this.bus.status;
  }

  sendEvent(
    target: PipelineAddress,
    message: PipelineMessage,
    { style, signal, messageId }: SendOptions,
  ): Promise<void> {
    // Not `async`, whose frame would keep the payload's text until the confirm.
    return new Promise<unknown>((resolve) => {
      const frame = this.bus.frame(writeEvent(target, message), { messageId });
      const { topic, eventQueue } = this.routesOf(target);
      resolve(
        style === 'auto'
          ? this.autoSender(target).send(frame, signal)
          : this.bus.publisher.send(style === 'topic' ? topic : eventQueue, frame, signal),
      );
    }).then(ignore, translate);
  }

  outageOf(target: PipelineAddress): string | undefined {
    const { topic, tryTopic, eventQueue } = this.routesOf(target);
    return [topic, tryTopic, eventQueue].map((to) => this.bus.publisher.outageOf(to)).find(Boolean);
  }

  prepareTarget(target: PipelineAddress, style: EventStyle): void {
    if (style === 'auto') this.autoSender(target);
  }

  async sendCommand(
    target: PipelineAddress,
    message: PipelineMessage,
    timeoutMs: number,
  ): Promise<CommandReply> {
    const started = performance.now();
    if (this.subscriber.shortcuts.newest(pipelineKey(target))) {
      try {
        return await this.commandHere(target, message, timeoutMs);
      } catch (error) {
        // Another replica may take what this one hands back.
        if (!(error instanceof HandBackError)) throw error;
      }
    }
    try {
      const remainingMs = Math.ceil(timeoutMs - (performance.now() - started));
      const { commands } = this.routesOf(target);
      return readCommandReply(
        await this.client.request(commands, writeCommand(target, message), remainingMs),
      );
    } catch (error) {
      if (error instanceof RequestFaultError) return { success: false, errorMessage: error.message };
      translateForRequest(error, timeoutMs);
    }
  }

  async sendExecute(
    target: PipelineAddress,
    request: ExecuteRequest,
    timeoutMs: number,
  ): Promise<ExecuteReply> {
    try {
      const { execute } = this.routesOf(target);
      return readExecuteReply(await this.client.request(execute, writeExecute(target, request), timeoutMs));
    } catch (error) {
      if (error instanceof RequestFaultError) return { started: false, errorMessage: error.message };
      translateForRequest(error, timeoutMs);
    }
  }

  onEvent(pipeline: PipelineAddress, handler: EventHandler, options: EventOptions): Subscription {
    const { names } = this.routesOf(pipeline);
    this.queueStatistics.noteConsumer(names.events);
    for (const { queue } of partitionsOf(names, options.ordering?.partitions ?? 0))
      this.queueStatistics.noteConsumer(queue);
    this.policies.set(pipelineKey(pipeline), options);
    return this.events.subscribe(pipeline, handler, options);
  }

  onCommand(pipeline: PipelineAddress, handler: CommandHandler, options: SubscribeOptions): Subscription {
    return this.subscriber.onCommand(pipeline, handler, options);
  }

  onExecute(pipeline: PipelineAddress, handler: ExecuteHandler, options: ExecuteOptions): Subscription {
    return this.subscriber.onExecute(pipeline, handler, options);
  }

  onTick(pipeline: PipelineAddress, handler: () => Promise<void>, options: TickOptions): Subscription {
    return this.subscriber.onTick(pipeline, handler, options);
  }

  onReplay(pipeline: PipelineAddress, handler: ReplayHandler): Subscription {
    return this.subscriber.onReplay(pipeline, handler);
  }

  async statistics(
    pipeline: PipelineAddress,
    policy = this.policies.get(pipelineKey(pipeline)),
  ): Promise<QueueStatistics> {
    const queued = await this.queueStatistics
      .read(this.routesOf(pipeline).names, policy)
      .catch((cause: unknown) => {
        throw new HandBackError(messageOf(cause), { cause });
      });
    const { backlog = 0, redelivering = 0, heldBack = 0 } = this.events.countsOf(pipeline) ?? {};
    return {
      ...queued,
      backlog: queued.backlog + backlog,
      redelivering: queued.redelivering + redelivering,
      heldBack,
    };
  }

  waitingHere(pipeline: PipelineAddress): WaitingCounts | undefined {
    const counts = this.policies.get(pipelineKey(pipeline))?.ordering && this.events.countsOf(pipeline);
    return counts && { redelivering: counts.redelivering, heldBack: counts.heldBack };
  }

  retire(pipeline: PipelineAddress, policy?: EventPolicy): Promise<RetireReport> {
    return retire(this.bus, this.routesOf(pipeline), policy);
  }

  async close(): Promise<void> {
    this.closed.abort(new HandBackError('The event hub is closed'));
    this.subscriber.shortcuts.close(this.closed.signal.reason as Error);
    this.events.abandon();
    await this.server.abandon();
    await this.client.close();
    await Promise.all([this.bus.close(), this.coordination.close()]);
  }

  private commandHere(
    target: PipelineAddress,
    message: PipelineMessage,
    timeoutMs: number,
  ): Promise<CommandReply> {
    const limits = { timeoutMs, maxMessageBytes: this.maxMessageBytes };
    return commandLocally(
      this.subscriber.shortcuts,
      pipelineKey(target),
      message,
      limits,
      async (failed, error) => {
        await this.setAside.store(target, writeCommand(target, failed), error);
        logger.warn(
          `A failed command is set aside in ${this.routesOf(target).ownErrors.exchange}: ${messageOf(error)}`,
        );
      },
    );
  }

  private autoSender(target: PipelineAddress): AutoSender {
    const key = pipelineKey(target);
    let sender = this.autoSenders.get(key);
    if (!sender)
      this.autoSenders.set(
        key,
        (sender = new AutoSender(this.bus, this.routesOf(target), this.closed.signal)),
      );
    return sender;
  }
}
