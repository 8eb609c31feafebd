import { HandBackError, messageOf } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import {
  type CommandHandler,
  type EventHandler,
  type EventOptions,
  type SendOptions,
  type Transport,
  type ExecuteHandler,
  type TransportStatus,
  type QueueStatistics,
  type ReplayHandler,
  type RetireReport,
  type Subscription,
} from '../contract/transport';
import { replayCommand, replayExecute } from '../handlers/replays';
import { checkSize, commandLocally, requestLocally, withId } from '../handlers/direct-requests';
import { Receivers } from '../handlers/receivers';
import type {
  CommandReply,
  ExecuteReply,
  ExecuteRequest,
  IncomingMessage,
  PipelineAddress,
  PipelineMessage,
} from '../contract/messages';
import { pipelineKey } from '../contract/pipeline-key';
import type { FileSetAsideStore, StoredContent } from '../state-folder/file-set-aside.store';
import { WaitingEventsStore } from '../state-folder/waiting-events.store';
import { LocalEvents } from './local-events';
import { type Redeliver, ReplayWatcher } from './replay-watcher';

const logger = new Logger('EventHub');

/** Calls handlers directly. Nothing is queued: a send is confirmed once it is handled or on disk. */
export class InProcessTransport implements Transport {
  readonly description = 'in-process';
  readonly confirmsWhenHandled = true;
  readonly statisticsCanLag = false;
  status: TransportStatus = { state: 'connected' };

  private readonly events = new Receivers<LocalEvents>();
  /** By pipeline: resolves when its latest event subscription has closed. */
  private readonly eventsClosed = new Map<string, Promise<void>>();
  private readonly commands = new Receivers<CommandHandler>();
  private readonly executes = new Receivers<ExecuteHandler>();
  private readonly ticks = new Receivers<() => Promise<void>>();
  private readonly documents = new Receivers<ReplayHandler>();
  private readonly replays: ReplayWatcher;

  constructor(
    private readonly setAside: FileSetAsideStore,
    private readonly maxMessageBytes: number,
  ) {
    this.replays = new ReplayWatcher(setAside, this.redeliver);
    setAside.onReplayed = () => this.replays.scan();
  }

  async sendEvent(
    target: PipelineAddress,
    message: PipelineMessage,
    { signal, messageId, hasCaller }: SendOptions,
  ) {
    signal?.throwIfAborted();
    if (message.document === undefined) checkSize(message.value, this.maxMessageBytes);
    const key = pipelineKey(target);
    const deliver = async (events: LocalEvents) => {
      const incoming = withId(message, messageId);
      try {
        await events.accept(incoming, hasCaller);
      } catch (error) {
        await this.keep(key, { kind: 'event', message: incoming }, error);
      }
    };
    await this.events.run(key, deliver, signal);
  }

  outageOf(target: PipelineAddress): string | undefined {
    const key = pipelineKey(target);
    if (this.events.count(key).waiting > 0) return 'it is paused or starting';
    return this.events.newest(key)?.handler.problem;
  }

  /** No event outlives its sender here. */
  prepareTarget(): void {}

  async sendCommand(
    target: PipelineAddress,
    message: PipelineMessage,
    timeoutMs: number,
  ): Promise<CommandReply> {
    const key = pipelineKey(target);
    const limits = { timeoutMs, maxMessageBytes: this.maxMessageBytes };
    return commandLocally(this.commands, key, message, limits, (incoming, error) =>
      this.keep(key, { kind: 'command', message: incoming }, error),
    );
  }

  async sendExecute(
    target: PipelineAddress,
    request: ExecuteRequest,
    timeoutMs: number,
  ): Promise<ExecuteReply> {
    checkSize(request.input, this.maxMessageBytes);
    const key = pipelineKey(target);
    return requestLocally<ExecuteHandler, ExecuteReply>(
      this.executes,
      key,
      timeoutMs,
      async (handler, reply) => {
        let answered = false;
        try {
          await handler(request, (answer) => {
            answered = true;
            reply(answer);
          });
        } catch (error) {
          // Once it has its answer, the requester cannot take the request back.
          await this.keep(key, { kind: 'execute', request }, answered ? new Error(messageOf(error)) : error);
          reply({ started: false, errorMessage: messageOf(error) });
        }
      },
    );
  }

  onEvent(pipeline: PipelineAddress, handler: EventHandler, options: EventOptions): Subscription {
    const key = pipelineKey(pipeline);
    const places = { store: this.waitingEventsOf(key), damagedFolder: this.setAside.folder(key) };
    const setAside = (message: IncomingMessage, error: unknown) =>
      this.keep(key, { kind: 'event', message }, error);
    const events = new LocalEvents(handler, options, places, setAside, this.eventsClosed.get(key));
    const receiver = this.subscribe(this.events, pipeline, events);
    let onClosed: () => void;
    let closing: Promise<void> | undefined;
    this.eventsClosed.set(key, new Promise((resolve) => (onClosed = resolve)));
    return {
      get state() {
        return receiver.state;
      },
      close: () => (closing ??= Promise.all([receiver.close(), events.close()]).then(() => onClosed())),
    };
  }

  onCommand(pipeline: PipelineAddress, handler: CommandHandler): Subscription {
    return this.subscribe(this.commands, pipeline, handler);
  }

  onExecute(pipeline: PipelineAddress, handler: ExecuteHandler): Subscription {
    return this.subscribe(this.executes, pipeline, handler);
  }

  /** Ticks come from OctoMesh's scheduler, which needs a broker, so none arrives here. */
  onTick(pipeline: PipelineAddress, handler: () => Promise<void>): Subscription {
    return this.ticks.add(pipelineKey(pipeline), handler);
  }

  onReplay(pipeline: PipelineAddress, handler: ReplayHandler): Subscription {
    return this.subscribe(this.documents, pipeline, handler);
  }

  async statistics(pipeline: PipelineAddress): Promise<QueueStatistics> {
    const key = pipelineKey(pipeline);
    const { setAside, replayed } = await this.setAside.count(key).catch((cause: unknown) => {
      throw new Error(`The state folder cannot be read: ${messageOf(cause)}`, { cause });
    });
    const { consumers, waiting } = this.events.count(key);
    const events = this.events.newest(key)?.handler;
    const { redelivering, heldBack } = events?.queues.counts ?? {
      redelivering: (await this.waitingEventsOf(key).paths()).length,
      heldBack: 0,
    };
    return {
      consumers,
      backlog: waiting + replayed + (events?.backlog ?? 0),
      setAside,
      redelivering,
      heldBack,
    };
  }

  waitingHere(): undefined {}

  /** There are no queues to unbind or remove. */
  async retire(pipeline: PipelineAddress): Promise<RetireReport> {
    const key = pipelineKey(pipeline);
    const { setAside } = await this.setAside.count(key);
    const kept = { queue: this.setAside.folder(key), reason: `it holds ${setAside} message(s)` };
    return { passedOn: 0, deleted: [], kept: setAside > 0 ? [kept] : [] };
  }

  close(): Promise<void> {
    this.status = { state: 'closed' };
    this.replays.close();
    for (const events of this.events.all()) void events.close();
    const closed = new HandBackError('The event hub is closed');
    for (const kind of [this.events, this.commands, this.executes, this.ticks, this.documents])
      kind.close(closed);
    return Promise.resolve();
  }

  private waitingEventsOf(key: string): WaitingEventsStore {
    return new WaitingEventsStore(this.setAside.stateDir, key);
  }

  private subscribe<H>(receivers: Receivers<H>, pipeline: PipelineAddress, handler: H): Subscription {
    this.replays.watch(pipelineKey(pipeline));
    return receivers.add(pipelineKey(pipeline), handler);
  }

  /** Sets aside a message whose handler failed. If that is not possible, it stays with its sender. */
  private async keep(key: string, content: StoredContent, error: unknown): Promise<void> {
    if (error instanceof HandBackError) throw error;
    // Whoever waited for the message will be gone by the time of a replay.
    const stored =
      'message' in content
        ? { ...content, message: { ...content.message, awaitedBy: undefined, isReplay: undefined } }
        : content;
    const id = 'message' in content ? content.message.messageId : undefined;
    const place = await this.setAside.store(key, stored, messageOf(error), id).catch((cause: unknown) => {
      throw new HandBackError(`A failed ${content.kind} cannot be set aside: ${messageOf(cause)}`, { cause });
    });
    logger.warn(`A failed ${content.kind} is set aside in ${place}: ${messageOf(error)}`);
  }

  private readonly redeliver: Redeliver = (key, stored, settle) => {
    const again = (message: IncomingMessage) => ({
      ...message,
      attempt: undefined,
      isReplay: !stored.hasRun,
    });
    switch (stored.kind) {
      case 'event':
        return this.events.newest(key)?.run((events) => settle(() => events.accept(again(stored.message))));
      case 'command':
        return this.commands
          .newest(key)
          ?.run((handler) => settle(() => replayCommand(handler, again(stored.message))));
      case 'execute':
        return this.executes
          .newest(key)
          ?.run((handler) => settle(() => replayExecute(handler, stored.request)));
      default: {
        const document = {
          kind: stored.kind,
          messageId: stored.id,
          value: stored.value,
          isReplay: !stored.hasRun,
        };
        return this.documents.newest(key)?.run((handler) => settle(() => handler(document)));
      }
    }
  };
}
