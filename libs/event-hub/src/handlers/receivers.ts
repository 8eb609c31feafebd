import type { Subscription } from '../contract/transport';

/** A handler in this process, with a count of the messages that it has in hand. */
class Receiver<Handler> implements Subscription {
  state: 'consuming' | 'closed' = 'consuming';
  private inHand = 0;
  private closing?: Promise<void>;
  private onIdle?: () => void;

  constructor(
    readonly handler: Handler,
    private readonly unregister: () => void,
  ) {}

  async run<T>(work: (handler: Handler) => Promise<T>): Promise<T> {
    this.inHand++;
    try {
      // Leaves the sender's stack first, so a long chain of pipelines cannot overflow it.
      await Promise.resolve();
      return await work(this.handler);
    } finally {
      if (--this.inHand === 0) this.onIdle?.();
    }
  }

  close(): Promise<void> {
    return (this.closing ??= new Promise((resolve) => {
      this.state = 'closed';
      this.unregister();
      this.onIdle = resolve;
      if (this.inHand === 0) resolve();
    }));
  }
}

interface Waiter<Handler> {
  deliver(receiver: Receiver<Handler>): void;
  fail(error: Error): void;
}

/** The handlers of one kind of message, by pipeline key, and the messages that wait for one. */
export class Receivers<Handler> {
  private readonly receivers = new Map<string, Receiver<Handler>[]>();
  private readonly waiters = new Map<string, Set<Waiter<Handler>>>();
  private closedWith?: Error;

  add(key: string, handler: Handler): Receiver<Handler> {
    const receiver: Receiver<Handler> = new Receiver(handler, () => {
      const others = this.of(key).filter((other) => other !== receiver);
      if (others.length > 0) this.receivers.set(key, others);
      else this.receivers.delete(key);
    });
    this.receivers.set(key, [...this.of(key), receiver]);
    for (const waiter of this.waiters.get(key) ?? []) waiter.deliver(receiver);
    this.waiters.delete(key);
    return receiver;
  }

  /** During a reload there are two for a moment, and the newer one counts. */
  newest(key: string): Receiver<Handler> | undefined {
    return this.receivers.get(key)?.at(-1);
  }

  /** Runs `work` with the pipeline's handler, waiting for one to appear until `signal` aborts. */
  run<T>(key: string, work: (handler: Handler) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const receiver = this.newest(key);
    if (receiver) return receiver.run(work);
    return new Promise((resolve, reject) => {
      if (this.closedWith) throw this.closedWith;
      signal?.throwIfAborted();
      const waiters = this.waiters.get(key) ?? new Set();
      const onAbort = () => waiter.fail(signal?.reason as Error);
      const leave = () => {
        waiters.delete(waiter);
        signal?.removeEventListener('abort', onAbort);
      };
      const waiter: Waiter<Handler> = {
        deliver(arrived) {
          leave();
          resolve(arrived.run(work));
        },
        fail(error) {
          leave();
          reject(error);
        },
      };
      signal?.addEventListener('abort', onAbort);
      this.waiters.set(key, waiters.add(waiter));
    });
  }

  all(): Handler[] {
    return [...this.receivers.values()].flat().map(({ handler }) => handler);
  }

  count(key: string): { consumers: number; waiting: number } {
    return { consumers: this.of(key).length, waiting: this.waiters.get(key)?.size ?? 0 };
  }

  /** Fails what still waits, and does not wait for what runs. */
  close(error: Error): void {
    this.closedWith = error;
    for (const receiver of [...this.receivers.values()].flat()) void receiver.close();
    for (const waiters of this.waiters.values()) for (const waiter of waiters) waiter.fail(error);
  }

  private of(key: string): Receiver<Handler>[] {
    return this.receivers.get(key) ?? [];
  }
}
