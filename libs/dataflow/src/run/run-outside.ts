import type { PipelineMessage } from '@dataflow-host/event-hub';
import { type Json, type Outside, stringifyJson } from '@dataflow-host/pipeline';
import type { PipelineSender } from './pipeline-sender';
import type { Slots } from './slots';
import type { RunRequest } from '../trigger';

/** The way out for one run. What it sends carries on the times, hops and trace of what started the run. */
export class RunOutside implements Outside {
  private readonly startedAt = Date.now();
  private transactionStarted?: string;
  private waits = 0;
  private endWaiting?: () => void;

  constructor(
    readonly sender: PipelineSender,
    readonly request: RunRequest,
    readonly traceParent?: string,
    /** The limit of which the run holds a slot. */
    private readonly slots?: Slots,
    readonly sendRejected?: Outside['sendRejected'],
  ) {}

  sendEvent(targetRtId: string | undefined, payload: Json): Promise<void> {
    this.sender.checkHops(this.request.message?.hops);
    return this.sender.sendEvent(targetRtId, this.message(stringifyJson(payload)));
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
    if (!this.traceParent) return fetch(url, init);
    const headers = new Headers(init.headers);
    if (!headers.has('traceparent')) headers.set('traceparent', this.traceParent);
    return fetch(url, { ...init, headers });
  }

  message(value: string, awaitedBy = this.request.message?.awaitedBy): PipelineMessage {
    const cause = this.request.message;
    return {
      value,
      senderRtId: this.sender.rtId,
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
}
