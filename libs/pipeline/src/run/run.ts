import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { HandBackError } from '@dataflow-host/common';
import type { NodeInfo } from './node-info';
import type { Json } from '../document/json';
import type { JsonObject } from '../document/json-object';
import { DataError } from '../errors';
import type { EffectWatcher } from './effect-watcher';
import { RecordLedger } from './record-ledger';
import type { Intent, RunDebugger } from './run-debugger';
import { type RunOrder, Turn } from './run-order';

/** A run that has this many unconfirmed sends pauses for them, which bounds its memory. */
const MOST_PENDING = 512;

/** What a run reaches beyond its document: other pipelines and the web. Tests put stubs here. */
export interface Outside {
  /** Nothing real is behind it, so a dry run uses it too. */
  readonly isStandIn?: boolean;
  /** The run's source keeps its data and no caller waits, so the run can wait for a destination that is down. */
  readonly canWait?: boolean;
  /** Names the run's input, and is the same when that is delivered again. Absent if it never is. */
  readonly inputId?: string;
  /** A person has sent the input again, after it was set aside. */
  readonly isReplay?: boolean;
  /** Watches the whole run, for a caller that must know whether a failed one has done anything. */
  readonly effects?: EffectWatcher;
  /** In a test: the keys of a `Once@1` or `Remember@1`, with their values as JSON text. The node changes them. */
  keysOf?(node: NodeInfo): Map<string, string>;
  /** In a test, in place of waiting out an outage: whether another attempt would get another answer. */
  endsOutage?(): boolean;
  /** Resolves when the event is confirmed. Without a target it is a broadcast. */
  sendEvent(targetRtId: string | undefined, payload: Json): Promise<void>;
  /** Resolves with the target's final document, or undefined if it has none. */
  call(targetRtId: string, payload: Json, timeoutMs: number): Promise<Json | undefined>;
  fetch(url: URL, init: RequestInit): Promise<Response>;
  /** Sends the records that were rejected since the last call, if any, instead of at the end of the run. */
  sendRejected?(): Promise<void> | undefined;
  /** Wraps a wait for confirms in the middle of a run, during which the host may let another one start. */
  awaitConfirms?(confirms: Promise<unknown>): Promise<unknown>;
}

export interface NodeVisit {
  readonly node: NodeInfo;
  readonly before: Json;
  readonly after: Json;
  /** By `performance.now`. */
  readonly startedAt: number;
  readonly milliseconds: number;
  readonly error?: unknown;
}

/** How an HTTP trigger is to answer. */
export interface HttpResponse {
  readonly status: number;
  /** Texts, by names in lower case. */
  readonly headers: JsonObject;
  /** Absent: the final document. Without a value: none. */
  readonly body?: { readonly value: Json | undefined };
}

export interface Observer {
  (visit: NodeVisit): void;
  /** It only times nodes, so a few of a batch's records are enough for it. */
  readonly isSampling?: boolean;
}

export interface RunSettings {
  readonly outside: Outside;
  /** Nodes skip whatever would change something beyond the document. */
  readonly isDryRun?: boolean;
  /** Someone waits for the result, so `timeoutMs` also counts outages and confirms, until `endDeadline`. */
  readonly isAwaited?: boolean;
  /** The longest that the run's own work may take. */
  readonly timeoutMs?: number;
  /** Told of each node as it ends, inner nodes before the node that holds them. */
  readonly observer?: Observer;
  /** Told of each value that a node reads from the document. */
  readonly onRead?: (value: Json) => void;
  /** The runs that this one follows at nodes that keep order. It leaves them in `settle`. */
  readonly order?: RunOrder;
}

/** One execution of a pipeline: what all its contexts share. */
export class Run {
  /** The run whose node is executing right now, for log lines. Not kept across a node's own waits. */
  static active?: Run;

  readonly outside: Outside;
  readonly isDryRun: boolean;
  readonly isAwaited: boolean;
  readonly observer?: Observer;
  readonly turn?: Turn;
  readonly onRead?: (value: Json) => void;
  readonly records = new RecordLedger();
  readonly startedAt = performance.now();
  /** Set by SetPipelineExecutionResult@1. */
  executionResult?: string;
  /** Set by Respond@1. */
  response?: HttpResponse;
  /** Fails the run once all its nodes have run. */
  lateFailure?: Error;
  /** When a loop last let other work run. */
  lastPauseAt = this.startedAt;
  lastHeapCheckAt = this.startedAt;
  /** Of all its loops together. */
  rounds = 0;
  pauses = 0;
  /** The id, if anyone has asked for it. */
  knownId?: string;
  /** Set before the first node. */
  debugger?: RunDebugger;

  private readonly timeoutMs: number;
  private deadline: number;
  private outages = 0;
  private confirmWaits = 0;
  /** Set while the run's clock stands still. */
  private heldSince?: number;
  private pending: Promise<unknown>[] = [];
  /** Set while too many sends are under way. Every parallel round that sends waits for it. */
  private room?: Promise<void>;
  private sendFailure?: Error;
  private stopReason?: Error;
  private controller?: AbortController;
  private deadlineTimer?: NodeJS.Timeout;

  constructor(settings: RunSettings) {
    this.outside = settings.outside;
    this.isDryRun = settings.isDryRun ?? false;
    this.observer = settings.observer;
    this.onRead = settings.onRead;
    this.turn = settings.order && new Turn(settings.order);
    this.timeoutMs = settings.timeoutMs ?? Infinity;
    this.isAwaited = settings.isAwaited ?? false;
    this.deadline = this.startedAt + this.timeoutMs;
  }

  get id(): string {
    return (this.knownId ??= randomUUID());
  }

  /** Whether to keep from `outside` what could change something. */
  get withholdsSends(): boolean {
    return this.isDryRun && !this.outside.isStandIn;
  }

  get isSending(): boolean {
    return this.pending.length > 0;
  }

  get remainingMs(): number {
    return this.deadline - (this.heldSince ?? performance.now());
  }

  /** Aborts at the deadline and on `interrupt`. Made on demand, since most runs never wait for I/O. */
  get signal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      // Each round of a loop may wait on it.
      setMaxListeners(Infinity, this.controller.signal);
      if (this.stopReason) this.controller.abort(this.stopReason);
      else this.setTimer();
    }
    return this.controller.signal;
  }

  /** A node that a dry run keeps from acting says here what it would have done, before it waits for anything. */
  wouldHave(intent: Intent): void {
    this.debugger?.withheld(intent);
  }

  interrupt(reason: string): void {
    this.stop(new HandBackError(reason));
  }

  /** Ends the run with `reason` at its next wait or loop round. */
  stop(reason: Error): void {
    this.stopReason ??= reason;
    this.controller?.abort(this.stopReason);
  }

  get isStopped(): boolean {
    return this.stopReason !== undefined;
  }

  /** Whether the run is held up by a destination that is down, or by the confirms of its sends. */
  waitsFor(cause: 'outage' | 'confirms'): boolean {
    return (cause === 'outage' ? this.outages : this.confirmWaits) > 0;
  }

  /**
   * Notes such a wait, until the returned function is called. It does not count against the time limit: to
   * begin again would only repeat the nodes before it.
   */
  beginWait(cause: 'outage' | 'confirms'): () => void {
    const count = (change: number): void => {
      if (cause === 'outage') this.outages += change;
      else this.confirmWaits += change;
      if (this.isAwaited) return;
      const now = performance.now();
      this.deadline = now + this.remainingMs;
      this.heldSince = this.outages + this.confirmWaits > 0 ? now : undefined;
      this.setTimer();
    };
    count(1);
    return () => count(-1);
  }

  /** For time that turns out afterwards to have been part of an outage. */
  discount(ms: number): void {
    if (this.isAwaited || this.heldSince !== undefined) return;
    this.deadline += ms;
    this.setTimer();
  }

  endDeadline(): void {
    this.deadline = Infinity;
    clearTimeout(this.deadlineTimer);
  }

  throwIfStopped(): void {
    if (this.remainingMs <= 0) this.stop(this.timeoutError());
    if (this.stopReason) throw this.stopReason;
  }

  /**
   * Lets the next node start while `send` is under way; the run completes only after it. Returns a
   * promise, which the node must pass on, when too many are under way.
   */
  defer(send: Promise<void>): Promise<void> | undefined {
    this.track(send);
    if (this.room || this.pending.length < MOST_PENDING) return this.room;
    const older = Promise.all(this.pending.splice(0, MOST_PENDING / 2));
    this.pending.unshift(older);
    return (this.room = this.waitFor(older).finally(() => (this.room = undefined)));
  }

  /**
   * Waits for the sends and error records so far, and throws if one failed. For a node that is about to
   * destroy their source.
   */
  confirmSends(): Promise<void> {
    const errors = this.outside.sendRejected?.();
    if (errors) this.track(errors);
    return this.waitFor(Promise.all(this.pending));
  }

  /** Ends the run: waits for all deferred sends and throws if one failed. Synchronous if there are none. */
  settle(): Promise<void> | void {
    this.turn?.leave();
    if (!this.isAwaited) this.endDeadline();
    const { pending } = this;
    if (pending.length === 0) return this.throwIfSendFailed();
    this.pending = [];
    return (pending.length === 1 ? pending[0]! : Promise.all(pending)).then(() => this.throwIfSendFailed());
  }

  private track(send: Promise<void>): void {
    this.pending.push(send.catch((error: Error) => void (this.sendFailure ??= error)));
  }

  private async waitFor(confirms: Promise<unknown>): Promise<void> {
    // In one process, the confirms may depend on a later message to this very pipeline.
    if (!this.turn?.order.isOfBatches) this.turn?.leave();
    await (this.outside.awaitConfirms?.(confirms) ?? confirms).finally(this.beginWait('confirms'));
    this.throwIfSendFailed();
  }

  private throwIfSendFailed(): void {
    if (this.sendFailure) throw this.sendFailure;
  }

  private setTimer(): void {
    clearTimeout(this.deadlineTimer);
    if (!this.controller || this.heldSince !== undefined || this.deadline === Infinity) return;
    this.deadlineTimer = setTimeout(() => this.stop(this.timeoutError()), this.remainingMs).unref();
  }

  private timeoutError(): DataError {
    return new DataError(
      'RUN_TIMEOUT',
      `The run took longer than the limit of ${this.timeoutMs / 1000} s (--run-timeout)`,
      { isTransient: true },
    );
  }
}
