import { InFlight } from '@dataflow-host/common';
import type { Channel, Message } from 'amqplib';

const LINGER_MS = 2;

/** Acknowledges once per turn of the event loop: in one frame up to the oldest unfinished message, singly beyond. */
export class AckBatcher {
  /** In the order of delivery. */
  readonly unfinished = new InFlight<Message>();
  private finished: Message[] = [];

  constructor(
    private readonly channel: { readonly aborted: boolean; readonly raw: Pick<Channel, 'ack' | 'reject'> },
  ) {}

  /** @param mayLinger The ack can wait a moment for others: each frame costs both sides a system call. */
  ack(message: Message, mayLinger = false): void {
    this.unfinished.delete(message);
    if (this.finished.push(message) > 1) return;
    if (mayLinger) setTimeout(this.flush, LINGER_MS);
    else setImmediate(this.flush);
  }

  requeue(message: Message): void {
    this.unfinished.delete(message);
    this.write(() => this.channel.raw.reject(message, true));
  }

  readonly flush = (): void => {
    const { finished } = this;
    this.finished = [];
    const [oldest] = this.unfinished;
    const barrier = oldest?.fields.deliveryTag ?? Infinity;
    this.write(() => {
      let last: Message | undefined;
      for (const message of finished) {
        const tag = message.fields.deliveryTag;
        if (tag > barrier) this.channel.raw.ack(message);
        else if (!last || tag > last.fields.deliveryTag) last = message;
      }
      if (last) this.channel.raw.ack(last, true);
    });
  };

  private write(frames: () => void): void {
    try {
      if (!this.channel.aborted) frames();
    } catch {
      // The connection is closing, so the broker delivers these messages again.
    }
  }
}
