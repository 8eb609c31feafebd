import { ignore, messageOf } from '@dataflow-host/common';
import {
  Bus,
  type ConnectionOptions,
  MassTransitClient,
  MassTransitServer,
  RequestFaultError,
} from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import { setMaxListeners } from 'node:events';
import type { Lease, StateStore } from '../coordination';
import { HandBackError } from '../errors';
import {
  type CommandHandler,
  type EventHandler,
  EventHub,
  type EventStyle,
  type ExecuteHandler,
  type ExecuteOptions,
  type HubStatus,
  type QueueFigures,
  type ReplayHandler,
  type RetireReport,
  type SubscribeOptions,
  type Subscription,
} from '../event-hub';
import type { BrokerOptions } from '../hub-options';
import { Leases } from '../local/leases';
import { commandLocally } from '../local/local-requests';
import type {
  CommandReply,
  ExecuteReply,
  ExecuteRequest,
  PipelineAddress,
  PipelineMessage,
} from '../messages';
import { perPipeline, pipelineKey } from '../pipeline-key';
import { AutoSender } from './auto-sender';
import { BrokerSetAsideStore } from './broker-set-aside.store';
import { BrokerCoordinator } from './broker-coordinator';
import { readCommandReply, readExecuteReply, writeCommand, writeEvent, writeExecute } from './contracts';
import { coordinationName } from './names';
import { QueueFiguresReader } from './queue-figures';
import { retire } from './retire';
import { type Routes, routesOf } from './routes';
import { Subscriber } from './subscriber';
import { translate, translateForRequest } from './transport-errors';

const logger = new Logger('EventHub');

/** OctoMesh's event hub, on the MassTransit server and client. */
export class RabbitMqEventHub extends EventHub {
  readonly setAside: BrokerSetAsideStore;

  private readonly connectionOptions: ConnectionOptions;
  private readonly routesOf: (pipeline: PipelineAddress) => Routes;
  private readonly bus: Bus;
  private readonly server: MassTransitServer;
  private readonly client: MassTransitClient;
  private readonly subscriber: Subscriber;
  private readonly queueFigures: QueueFiguresReader;
  private readonly autoSenders = new Map<string, AutoSender>();
  private readonly leases = new Leases();
  private readonly closed = new AbortController();
  private coordinator?: BrokerCoordinator;
  private closing?: Promise<void>;

  constructor(
    { urls, ca, instancePrefix }: BrokerOptions,
    private readonly maxMessageBytes: number,
  ) {
    super();
    setMaxListeners(0, this.closed.signal);
    this.connectionOptions = { urls, ca, name: 'dataflow-host' };
    this.routesOf = perPipeline((pipeline) => routesOf(instancePrefix, pipeline));
    const bus = (this.bus = new Bus({ ...this.connectionOptions, maxMessageBytes }));
    this.server = new MassTransitServer({ bus });
    this.client = new MassTransitClient({ bus });
    this.subscriber = new Subscriber(bus, this.server, this.routesOf);
    this.setAside = new BrokerSetAsideStore(bus, this.routesOf);
    this.queueFigures = new QueueFiguresReader(bus);
  }

  get status(): HubStatus {
    return { kind: 'rabbitmq', ...this.bus.status };
  }

  sendEvent(
    target: PipelineAddress,
    message: PipelineMessage,
    { style, signal }: { style: EventStyle; signal?: AbortSignal },
  ): Promise<void> {
    // Not `async`, whose frame would keep the payload's text until the confirm.
    return new Promise<unknown>((resolve) => {
      const event = writeEvent(target, message);
      const { topic, eventQueue } = this.routesOf(target);
      resolve(
        style === 'auto'
          ? this.autoSender(target).send(this.bus.frame(event), signal)
          : this.client.deliver(style === 'topic' ? topic : eventQueue, event, signal),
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

  onEvent(pipeline: PipelineAddress, handler: EventHandler, options: SubscribeOptions): Subscription {
    this.queueFigures.noteConsumer(this.routesOf(pipeline).names.events);
    return this.subscriber.onEvent(pipeline, handler, options);
  }

  onCommand(pipeline: PipelineAddress, handler: CommandHandler, options: SubscribeOptions): Subscription {
    return this.subscriber.onCommand(pipeline, handler, options);
  }

  onExecute(pipeline: PipelineAddress, handler: ExecuteHandler, options: ExecuteOptions): Subscription {
    return this.subscriber.onExecute(pipeline, handler, options);
  }

  onTick(
    pipeline: PipelineAddress,
    handler: () => Promise<void>,
    options: SubscribeOptions & { concurrent: boolean },
  ): Subscription {
    return this.subscriber.onTick(pipeline, handler, options);
  }

  onReplay(pipeline: PipelineAddress, handler: ReplayHandler): Subscription {
    return this.subscriber.onReplay(pipeline, handler);
  }

  lease(pipeline: PipelineAddress, name: string, work: (held: AbortSignal) => Promise<void>): Lease {
    const queue = coordinationName(this.routesOf(pipeline).names, 'lease', name);
    return this.leases.compete(queue, work, (closed, standBy) =>
      this.coordination().acquire(queue, closed, standBy),
    );
  }

  state(pipeline: PipelineAddress, name: string): StateStore {
    const { names } = this.routesOf(pipeline);
    return this.coordination().state(
      coordinationName(names, 'state', name),
      coordinationName(names, 'lease', name),
    );
  }

  figures(pipeline: PipelineAddress): Promise<QueueFigures> {
    return this.queueFigures.read(this.routesOf(pipeline).names);
  }

  retire(pipeline: PipelineAddress): Promise<RetireReport> {
    return retire(this.bus, this.routesOf(pipeline));
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    this.closed.abort(new HandBackError('The event hub is closed'));
    this.leases.abortAll();
    this.subscriber.shortcuts.close(this.closed.signal.reason as Error);
    await this.server.abandon();
    await this.client.close();
    await Promise.all([this.bus.close(), this.coordinator?.close()]);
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

  /** Most hosts never need its connection. */
  private coordination(): BrokerCoordinator {
    if (!this.coordinator) this.closed.signal.throwIfAborted();
    return (this.coordinator ??= new BrokerCoordinator(this.bus, this.connectionOptions));
  }
}
