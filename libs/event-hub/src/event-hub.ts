import type { Lease, StateStore } from './coordination';
import type {
  CommandReply,
  ExecuteReply,
  ExecuteRequest,
  IncomingMessage,
  PipelineAddress,
  PipelineMessage,
} from './messages';
import type { SetAsideStore } from './set-aside';

/** How events reach a pipeline: see "Sending events" in docs/delivery.md. */
export type EventStyle = 'auto' | 'topic' | 'queue';

export interface SubscribeOptions {
  /** How many runs the pipeline does at once; the hub sizes its prefetch from it. */
  readonly concurrency: number;
}

export interface ExecuteOptions extends SubscribeOptions {
  /**
   * No other pipeline of the DataFlow, on any host, takes execute requests. Only then can it also serve
   * older controllers, which address the DataFlow instead of the pipeline.
   */
  readonly isSoleExecuteTarget?: boolean;
}

export type SubscriptionState = 'starting' | 'consuming' | 'standing-by' | 'closed';

export interface Subscription {
  readonly state: SubscriptionState;
  /** Why the state is `starting` or `standing-by`. */
  readonly reason?: string;
  /** Stops taking messages and resolves once those in hand are settled. */
  close(): Promise<void>;
}

export interface HubStatus {
  readonly kind: 'rabbitmq' | 'in-process';
  readonly state: 'connected' | 'connecting' | 'blocked' | 'closed';
  readonly reason?: string;
}

/** The hub's own figures for a pipeline, across all replicas. */
export interface QueueFigures {
  readonly consumers: number;
  readonly backlog: number;
  readonly setAside: number;
}

export interface RetireReport {
  readonly passedOn: number;
  readonly deleted: readonly string[];
  readonly kept: readonly { readonly queue: string; readonly reason: string }[];
}

export interface CommandContext {
  /**
   * Tells the hub that the handler now waits for another pipeline, until the returned function is
   * called. The hub keeps commands coming meanwhile, so a call that comes back here cannot deadlock.
   */
  beginWaiting(): () => void;
}

/** A document that `SetAsideStore.add` stored, handed back by a replay. */
export interface ReplayedDocument {
  readonly kind: 'run' | 'records';
  readonly messageId: string;
  readonly value: string;
}

export type EventHandler = (message: IncomingMessage) => Promise<void>;
export type CommandHandler = (message: IncomingMessage, context: CommandContext) => Promise<CommandReply>;
export type ExecuteHandler = (request: ExecuteRequest, reply: (reply: ExecuteReply) => void) => Promise<void>;
export type ReplayHandler = (document: ReplayedDocument) => Promise<void>;

/**
 * Carries events and commands between pipelines, at least once.
 *
 * A message is acknowledged when its handler resolves. A handler that rejects with `HandBackError`
 * leaves it at its source; any other rejection sets it aside. Handlers are called in arrival order.
 */
export abstract class EventHub {
  abstract readonly status: HubStatus;
  abstract readonly setAside: SetAsideStore;

  /**
   * Resolves when the event is confirmed. An outage is waited out, until `signal` aborts; an event
   * whose send was rejected is not sent later.
   */
  abstract sendEvent(
    target: PipelineAddress,
    message: PipelineMessage,
    options: { style: EventStyle; signal?: AbortSignal },
  ): Promise<void>;

  /** Why events for `target` are waiting in this process to be sent, such as a topic without a subscriber. */
  abstract outageOf(target: PipelineAddress): string | undefined;

  /** Looks after events that an earlier run left waiting for an `auto` target, without waiting for a first send. */
  abstract prepareTarget(target: PipelineAddress, style: EventStyle): void;

  /** Rejects with `CommandTimeoutError`. A `Fault` comes back as a reply with `success: false`. */
  abstract sendCommand(
    target: PipelineAddress,
    message: PipelineMessage,
    timeoutMs: number,
  ): Promise<CommandReply>;

  abstract sendExecute(
    target: PipelineAddress,
    request: ExecuteRequest,
    timeoutMs: number,
  ): Promise<ExecuteReply>;

  abstract onEvent(pipeline: PipelineAddress, handler: EventHandler, options: SubscribeOptions): Subscription;

  abstract onCommand(
    pipeline: PipelineAddress,
    handler: CommandHandler,
    options: SubscribeOptions,
  ): Subscription;

  /** The reply means "started", so the handler gives it early and resolves when the run has ended. */
  abstract onExecute(
    pipeline: PipelineAddress,
    handler: ExecuteHandler,
    options: ExecuteOptions,
  ): Subscription;

  /** Unless `concurrent`, ticks come one at a time, and one is skipped while a newer one waits. */
  abstract onTick(
    pipeline: PipelineAddress,
    handler: () => Promise<void>,
    options: SubscribeOptions & { concurrent: boolean },
  ): Subscription;

  abstract onReplay(pipeline: PipelineAddress, handler: ReplayHandler): Subscription;

  /** Competes for work that one replica does at a time. `name` is unique within the pipeline. */
  abstract lease(pipeline: PipelineAddress, name: string, work: (held: AbortSignal) => Promise<void>): Lease;

  /** What the holder of the lease of the same name remembers; it outlives every replica. */
  abstract state(pipeline: PipelineAddress, name: string): StateStore;

  /** Has no side effects on the broker. */
  abstract figures(pipeline: PipelineAddress): Promise<QueueFigures>;

  abstract retire(pipeline: PipelineAddress): Promise<RetireReport>;

  /** Hands back whatever is still unacknowledged. Close subscriptions first to let it finish. */
  abstract close(): Promise<void>;
}
