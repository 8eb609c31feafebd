import { ignore } from '@dataflow-host/common';
import type { Channel } from 'amqplib';

/** The part of an `AbortSignal` that can be polled, which spares a listener per message. */
export interface Cancellation {
  readonly aborted: boolean;
  readonly reason?: unknown;
}

/** One life of a channel. It counts as aborted once the channel has ended, for whatever cause. */
export class OpenChannel<Raw extends Channel = Channel> implements Cancellation {
  aborted = false;
  reason?: Error;
  readonly ended: Promise<Error>;

  constructor(readonly raw: Raw) {
    raw.on('error', (error: Error) => (this.reason ??= error));
    // Ahead of amqplib's own listener, which fails unconfirmed messages as if the broker had refused them.
    this.ended = new Promise((resolve) =>
      raw.prependOnceListener('close', () => {
        this.aborted = true;
        resolve((this.reason ??= new Error('the connection to the broker was lost')));
      }),
    );
  }

  /** The broker requeues what is unacknowledged. Never rejects. */
  async close(reason = new Error('the channel was closed')): Promise<void> {
    if (!this.aborted) {
      this.aborted = true;
      this.reason ??= reason;
      this.raw.close().catch(ignore);
    }
    await this.ended;
  }

  /** A quorum queue takes acks in the background. A round trip keeps the channel's end from overtaking them. */
  async flushAcks(queue: string): Promise<void> {
    await this.raw.checkQueue(queue);
  }

  /** Resolves when `signal` aborts, and rejects with the cause if the channel ends first. */
  until(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const onAbort = () => resolve();
      if (signal.aborted) return resolve();
      signal.addEventListener('abort', onAbort);
      void this.ended.then((reason) => {
        signal.removeEventListener('abort', onAbort);
        reject(reason);
      });
    });
  }
}
