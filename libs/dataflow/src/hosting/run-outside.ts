import type { PipelineMessage } from '@dataflow-host/event-hub';
import { DataError, type Json, type Outside, stringifyJson } from '@dataflow-host/pipeline';
import type { PipelineSender } from './pipeline-sender';
import type { Slots } from './slots';
import type { RunRequest } from './trigger';

export interface Sending {
  readonly sender: PipelineSender;
  readonly pipelineName: string;
  readonly pipelineRtId: string;
  readonly maxHops: number;
  /** Whether the confirm of an event can depend on another run of the same pipeline. */
  readonly confirmsCanNeedSlot: () => boolean;
}

/** The way out for one run. What it sends carries on the times, hops and trace of what started the run. */
export class RunOutside implements Outside {
  private readonly startedAt = Date.now();
  private transactionStarted?: string;
  private waits = 0;
  private endWaiting?: () => void;

  constructor(
    readonly sending: Sending,
    private readonly request: RunRequest,
    readonly traceParent?: string,
    /** The limit of which the run holds a slot. */
    private readonly slots?: Slots,
  ) {}

  sendEvent(targetRtId: string | undefined, payload: Json): Promise<void> {
    this.checkHops();
    return this.sending.sender.sendEvent(targetRtId, this.message(stringifyJson(payload)));
  }

  async call(targetRtId: string, payload: Json, timeoutMs: number): Promise<Json | undefined> {
    this.checkHops();
    const { sender, pipelineRtId } = this.sending;
    const { command, message } = this.request;
    const awaitedBy = [...(message?.awaitedBy ?? []), pipelineRtId];
    const send = () => sender.call(targetRtId, this.message(stringifyJson(payload), awaitedBy), timeoutMs);
    // The call may come back to this pipeline, from any host, as another command.
    return command ? this.withoutSlot(send) : send();
  }

  awaitConfirms(confirms: Promise<unknown>): Promise<unknown> {
    return this.sending.confirmsCanNeedSlot() ? this.withoutSlot(() => confirms) : confirms;
  }

  fetch(url: URL, init: RequestInit): Promise<Response> {
    if (!this.traceParent) return fetch(url, init);
    const headers = new Headers(init.headers);
    if (!headers.has('traceparent')) headers.set('traceparent', this.traceParent);
    return fetch(url, { ...init, headers });
  }

  message(value: string, awaitedBy = this.request.message?.awaitedBy): PipelineMessage {
    const cause = this.request.message;
    return {
      value,
      senderRtId: this.sending.pipelineRtId,
      transactionStarted:
        cause?.transactionStarted ?? (this.transactionStarted ??= new Date(this.startedAt).toISOString()),
      externalReceived: cause?.externalReceived ?? null,
      hops: (cause?.hops ?? 0) + 1,
      awaitedBy,
      traceParent: this.traceParent,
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

  private checkHops(): void {
    const { maxHops } = this.sending;
    if ((this.request.message?.hops ?? 0) < maxHops) return;
    throw new DataError(
      'TOO_MANY_HOPS',
      `The data has passed the limit of ${maxHops} hops between pipelines (--max-hops). They may form a cycle.`,
    );
  }
}
