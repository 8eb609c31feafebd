import { HandBackError, messageOf } from '@dataflow-host/common';
import { isOutcomeUnknown, type Json, type Run } from '@dataflow-host/pipeline';
import type { RunRequest } from '../trigger';
import type { RunMonitor } from './run-monitor';
import type { RunOutside } from './run-outside';

/** How long an interrupted run gets to end by itself. After that the host no longer waits for it. */
export const ABANDON_AFTER_MS = 1000;

/** A run under way, with what the host knows about it. */
export class HostedRun {
  /** How many of the run's rejected records have been sent. */
  routed = 0;
  /** False once only its sends and error records are outstanding. */
  isInNodes = true;
  /** Its nodes have succeeded. */
  isThrough = false;
  /** What becomes of the run's input, once it has been interrupted. */
  fate?: 'hand-back' | 'restart';
  /** Bound, since for an object or an arrow here V8 would move all that the run holds to the old generation. */
  private onAbort?: () => void;
  private abandonment?: Error;
  private reporting?: AbortController;
  private endWait?: (error: Error) => void;

  constructor(
    readonly request: RunRequest,
    readonly input: Json,
    readonly run: Run,
    readonly outside: RunOutside,
    readonly monitor: RunMonitor,
  ) {
    request.signal?.addEventListener('abort', (this.onAbort = this.callOff.bind(this)));
  }

  /** The request's signal has aborted. A timer's events still go out, since nobody would send them again. */
  private callOff(): void {
    const { hasNoSource, signal } = this.request;
    if (this.isInNodes || !hasNoSource) this.interrupt(messageOf(signal!.reason));
  }

  /** Whether the error is no fault of the data, which therefore stays at its source. */
  isInterruptedBy(error: unknown): boolean {
    if (isOutcomeUnknown(error)) return false;
    return this.fate !== undefined || error instanceof HandBackError;
  }

  /** Lets a stopped run send its failure, until the host no longer waits for it. */
  allowReport(): void {
    if (this.run.isStopped) this.outside.reportSignal = (this.reporting = new AbortController()).signal;
  }

  end(failure: unknown): void {
    this.request.signal?.removeEventListener('abort', this.onAbort!);
    this.run.endDeadline();
    this.monitor.end(this.run, failure);
  }

  /** Waits for `work`, but not for long once the run is interrupted: a node may ignore its signal. */
  await<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.endWait = reject;
      work.then(resolve, reject);
      if (this.abandonment) reject(this.abandonment);
    });
  }

  interrupt(reason: string, fate: HostedRun['fate'] = 'hand-back'): void {
    const isFirst = !this.fate;
    if (this.fate !== 'hand-back') this.fate = fate;
    if (!isFirst) return;
    this.run.interrupt(reason);
    setTimeout(() => {
      this.abandonment = new HandBackError(reason);
      this.reporting?.abort(this.abandonment);
      this.endWait?.(this.abandonment);
    }, ABANDON_AFTER_MS).unref();
  }
}
