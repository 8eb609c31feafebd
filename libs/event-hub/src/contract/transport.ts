import type {
  CommandReply,
  ExecuteReply,
  ExecuteRequest,
  IncomingMessage,
  PipelineAddress,
  PipelineMessage,
} from './messages';

/** How events reach a pipeline: see "Sending events" in docs/delivery.md. */
export type EventStyle = 'auto' | 'topic' | 'queue';

export interface SendOptions {
  readonly style: EventStyle;
  /** Ends the wait for a destination that is down. */
  readonly signal?: AbortSignal;
  /** A UUID. An event that is sent again, from an outbox for example, keeps its first id. By default a new one. */
  readonly messageId?: string;
  /** A caller waits for the sender, so the confirm must not wait for a run that is held up. */
  readonly hasCaller?: boolean;
}

export interface SubscribeOptions {
  /** How many runs the pipeline does at once; the transport sizes its prefetch from it. */
  readonly concurrency: number;
}

/** How a pipeline's events are ordered and tried again. */
export interface EventPolicy {
  /** Milliseconds after which an event comes back, each time that its handler rejects with `RedeliverError`. */
  readonly redelivery?: readonly number[];
  readonly ordering?: Ordering;
}

/** Events with one key run one at a time and in order of arrival, across replicas. */
export interface Ordering {
  /** Never throws. An event without a key is handled at once. */
  keyOf(value: string | null): string | undefined;
  /** The keys are spread over this many groups, each of which one replica has at a time. */
  readonly partitions: number;
}

export interface EventOptions extends SubscribeOptions, EventPolicy {
  /** The longest run, which the broker's consumer timeout is taken to exceed. */
  readonly runTimeoutMs?: number;
}

/** What a handler needs to know about the delivery of an event. */
export interface EventDelivery {
  /** A `RedeliverError` would bring the event back. Otherwise it sets the event aside, like any failure. */
  readonly mayRedeliver: boolean;
  /** Aborts when the run must stop, because another replica may take over its key. */
  readonly signal?: AbortSignal;
  /** To be called when the handler's turn has come. If it is false, the handler must reject with `HandBackError`. */
  begin(): boolean;
}

export interface ExecuteOptions extends SubscribeOptions {
  /**
   * No other pipeline of the DataFlow, on any host, takes execute requests. Only then can it also serve
   * older controllers, which address the DataFlow instead of the pipeline.
   */
  readonly isSoleExecuteTarget?: boolean;
}

export interface TickOptions extends SubscribeOptions {
  readonly concurrent: boolean;
}

export type SubscriptionState = 'starting' | 'consuming' | 'standing-by' | 'closed';

export interface Subscription {
  readonly state: SubscriptionState;
  /** Why the state is `starting` or `standing-by`. */
  readonly reason?: string;
  /** Stops taking messages and resolves once those in hand are settled. */
  close(): Promise<void>;
}

export interface TransportStatus {
  readonly state: 'connected' | 'connecting' | 'blocked' | 'closed';
  readonly reason?: string;
}

/** The counts of a pipeline's queues, across all replicas. */
export interface QueueStatistics {
  readonly consumers: number;
  readonly backlog: number;
  readonly setAside: number;
  /** Failed events that wait for their redelivery. With `ordering`, only those of this replica's partitions. */
  readonly redelivering: number;
  /** Events that wait behind one of those, because they have its key. */
  readonly heldBack: number;
}

export type WaitingCounts = Pick<QueueStatistics, 'redelivering' | 'heldBack'>;

export interface RetireReport {
  readonly passedOn: number;
  readonly deleted: readonly string[];
  readonly kept: readonly { readonly queue: string; readonly reason: string }[];
}

export interface CommandContext {
  /**
   * Tells the transport that the handler now waits for another pipeline, until the returned function is
   * called. It keeps commands coming meanwhile, so a call that comes back here cannot deadlock.
   */
  beginWaiting(): () => void;
}

/** A document that `SetAsideStore.add` stored, handed back by a replay. */
export interface ReplayedDocument {
  readonly kind: 'run' | 'records';
  readonly messageId: string;
  readonly value: string;
  /** See `IncomingMessage.isReplay`. */
  readonly isReplay?: boolean;
}

export type EventHandler = (message: IncomingMessage, delivery: EventDelivery) => Promise<void>;
export type CommandHandler = (message: IncomingMessage, context: CommandContext) => Promise<CommandReply>;
export type ExecuteHandler = (request: ExecuteRequest, reply: (reply: ExecuteReply) => void) => Promise<void>;
export type ReplayHandler = (document: ReplayedDocument) => Promise<void>;

/**
 * Carries events and commands between pipelines, at least once.
 *
 * A message is acknowledged when its handler resolves. A handler that rejects with `HandBackError`
 * leaves it at its source, `RedeliverError` postpones an event, and any other rejection sets it aside.
 * Handlers are called in arrival order.
 */
export interface Transport {
  /** For people to read. Code asks for the facts below instead. */
  readonly description: 'rabbitmq' | 'in-process';
  readonly status: TransportStatus;
  /** No queue keeps an event, so its sender waits until it has been handled. */
  readonly confirmsWhenHandled: boolean;
  /** A message can be on its way to a handler and show in no statistics. */
  readonly statisticsCanLag: boolean;

  /**
   * Resolves when the event is confirmed. An outage is waited out, until `signal` aborts; an event
   * whose send was rejected is not sent later.
   */
  sendEvent(target: PipelineAddress, message: PipelineMessage, options: SendOptions): Promise<void>;

  /** Why events for `target` are waiting in this process to be sent, such as a topic without a subscriber. */
  outageOf(target: PipelineAddress): string | undefined;

  /** Looks after events that an earlier run left waiting for an `auto` target, without waiting for a first send. */
  prepareTarget(target: PipelineAddress, style: EventStyle): void;

  /** Rejects with `RequestTimeoutError`. A `Fault` comes back as a reply with `success: false`. */
  sendCommand(target: PipelineAddress, message: PipelineMessage, timeoutMs: number): Promise<CommandReply>;

  sendExecute(target: PipelineAddress, request: ExecuteRequest, timeoutMs: number): Promise<ExecuteReply>;

  onEvent(pipeline: PipelineAddress, handler: EventHandler, options: EventOptions): Subscription;

  onCommand(pipeline: PipelineAddress, handler: CommandHandler, options: SubscribeOptions): Subscription;

  /** The reply means "started", so the handler gives it early and resolves when the run has ended. */
  onExecute(pipeline: PipelineAddress, handler: ExecuteHandler, options: ExecuteOptions): Subscription;

  /** Unless `concurrent`, ticks come one at a time, and one is skipped while a newer one waits. */
  onTick(pipeline: PipelineAddress, handler: () => Promise<void>, options: TickOptions): Subscription;

  onReplay(pipeline: PipelineAddress, handler: ReplayHandler): Subscription;

  /** Has no side effects on the broker. Rejects with `HandBackError` if asking again later may succeed. */
  statistics(pipeline: PipelineAddress, policy?: EventPolicy): Promise<QueueStatistics>;

  /** Only the owner of a partition can count its waiting events. Undefined where `statistics` has all of them. */
  waitingHere(pipeline: PipelineAddress): WaitingCounts | undefined;

  /** Removes the queues of a pipeline that no longer runs anywhere. */
  retire(pipeline: PipelineAddress, policy?: EventPolicy): Promise<RetireReport>;

  /** Hands back whatever is still unacknowledged. Close subscriptions first to let it finish. */
  close(): Promise<void>;
}
