import { HandBackError, webFetch } from '@dataflow-host/common';
import { type PipelineMessage, withDocument } from '@dataflow-host/event-hub';
import {
  type EffectWatcher,
  type Json,
  type Outside,
  type Run,
  stringifyJson,
} from '@dataflow-host/pipeline';
import { traceStateOf } from '../monitoring/tracing';
import type { PipelineSender } from './pipeline-sender';
import type { Slots } from './slots';
import type { RunRequest } from '../trigger';

/** The way out for one run. What it sends carries on the times, hops and trace of what started the run. */
export class RunOutside implements Outside {
  /** Set before the first node. */
  run?: Run;
  /** Set when a stopped run has its failure to send, which its own signal would end at once. */
  reportSignal?: AbortSignal;
  private readonly startedAt = Date.now();
  private transactionStarted?: string;
  private waits = 0;
  private endWaiting?: () => void;

  constructor(
    readonly sender: PipelineSender,
    /** Its signal ends the sends of all runs of the pipeline. */
    private readonly shared: { readonly signal: AbortSignal },
    readonly request: RunRequest,
    readonly ids: { readonly traceParent?: string; readonly businessKeys?: readonly string[] } = {},
    /** The limit of which the run holds a slot. */
    private readonly slots?: Slots,
    readonly sendRejected?: Outside['sendRejected'],
  ) {}

  get canWait(): boolean {
    const { onFailure, hasNoSource, isDryRun } = this.request;
    return onFailure !== 'caller' && !hasNoSource && !isDryRun;
  }

  get inputId(): string | undefined {
    return this.request.key ?? this.request.message?.messageId;
  }

  get effects(): EffectWatcher | undefined {
    return this.request.effects;
  }

  get isReplay(): boolean {
    return this.request.isReplay === true;
  }

  /** Ends the run's waits for a confirm. A run has its own only where a caller or a source can call it off. */
  get signal(): AbortSignal {
    const { onFailure, signal, hasNoSource } = this.request;
    const hasOwn = onFailure === 'caller' || (signal && !hasNoSource);
    return this.reportSignal ?? ((hasOwn && this.run) || this.shared).signal;
  }

  sendEvent(targetRtId: string | undefined, payload: Json): Promise<void> {
    this.sender.checkHops(this.request.message?.hops);
    return this.send(targetRtId, payload);
  }

  send(targetRtId: string | undefined, payload: Json): Promise<void> {
    const { signal, sender } = this;
    const message = sender.canHandOver(payload)
      ? withDocument(this.message(''), payload, stringifyJson)
      : this.message(stringifyJson(payload));
    const hasCaller = this.request.onFailure === 'caller';
    const confirm = sender.sendEvent(targetRtId, message, { signal, hasCaller });
    if (!hasCaller) return confirm;
    // A caller gets its answer in time, even while the transport cannot tell what became of the event.
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        const cause = sender.outage ?? 'An event is not confirmed yet';
        reject(new HandBackError(`${(signal.reason as Error).message}. ${cause}`));
      };
      signal.addEventListener('abort', giveUp);
      void confirm
        .then(resolve, (error: Error) => (signal.aborted ? giveUp() : reject(error)))
        .finally(() => signal.removeEventListener('abort', giveUp));
    });
  }

  async call(targetRtId: string, payload: Json, timeoutMs: number): Promise<Json | undefined> {
    this.sender.checkHops(this.request.message?.hops);
    const { sender } = this;
    const { command, message } = this.request;
    const awaitedBy = [...(message?.awaitedBy ?? []), sender.rtId];
    const send = () => sender.call(targetRtId, this.message(stringifyJson(payload), awaitedBy), timeoutMs);
    // The call may come back to this pipeline, from any host, as another command.
    return command ? this.withoutSlot(send) : send();
  }

  awaitConfirms(confirms: Promise<unknown>): Promise<unknown> {
    return this.sender.confirmsCanNeedSlot ? this.withoutSlot(() => confirms) : confirms;
  }

  fetch(url: URL, init: RequestInit): Promise<Response> {
    if (!this.ids.traceParent) return webFetch(url, init);
    const headers = new Headers(init.headers);
    if (!headers.has('traceparent')) {
      const traceState = traceStateOf(this.request);
      headers.set('traceparent', this.ids.traceParent);
      if (traceState) headers.set('tracestate', traceState);
    }
    return webFetch(url, { ...init, headers });
  }

  private message(value: string, awaitedBy = this.request.message?.awaitedBy): PipelineMessage {
    const cause = this.request.message;
    const { businessKeys } = this.ids;
    return {
      value,
      senderRtId: this.sender.rtId,
      transactionStarted:
        cause?.transactionStarted ?? (this.transactionStarted ??= new Date(this.startedAt).toISOString()),
      externalReceived: cause?.externalReceived ?? null,
      hops: (cause?.hops ?? 0) + 1,
      awaitedBy,
      traceParent: this.ids.traceParent,
      traceState: traceStateOf(this.request),
      businessKey: businessKeys?.length === 1 ? businessKeys[0] : undefined,
    };
  }

  private async withoutSlot<T>(wait: () => Promise<T>): Promise<T> {
    if (this.waits++ === 0) {
      this.slots?.release();
      this.endWaiting = this.request.command?.beginWaiting();
    }
    try {
      return await wait();
    } finally {
      if (--this.waits === 0) {
        this.slots?.reclaim();
        this.endWaiting?.();
      }
    }
  }
}
