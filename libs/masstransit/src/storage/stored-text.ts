import type { GetMessage } from 'amqplib';
import { queueDestination } from '../send/destination';
import type { Publisher } from '../send/publisher';
import { durableEndpoint } from '../wire/topology';
import type { BrokerConnection } from '../broker/broker-connection';
import { declare } from '../broker/declare';
import type { Cancellation } from '../broker/open-channel';

const SEQUENCE_HEADER = 'Cell-Sequence';
const sequenceOf = ({ properties }: GetMessage) => Number(properties.headers?.[SEQUENCE_HEADER] ?? 0);

/**
 * A durable text, kept as the only message of a queue. The new text is confirmed before the old one is
 * acknowledged, so a crash leaves one or both. Nothing is requeued, so no delivery limit is approached.
 */
export class StoredText {
  private lastUpdate: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly connection: BrokerConnection,
    private readonly publisher: Publisher,
    private readonly queue: string,
  ) {}

  /** `change` gets the stored texts, oldest first, and gives the one to keep. Rejects if the connection is lost. */
  update(
    change: (texts: string[]) => string | undefined,
    signal?: Cancellation,
  ): Promise<string | undefined> {
    const update = () => this.replace(change, signal);
    return (this.lastUpdate = this.lastUpdate.then(update, update));
  }

  private replace(change: (texts: string[]) => string | undefined, signal?: Cancellation) {
    return this.connection.use(async (channel) => {
      await declare(channel.raw, durableEndpoint(this.queue));
      const stored: GetMessage[] = [];
      for (let message; (message = await channel.raw.get(this.queue));) stored.push(message);
      stored.sort((a, b) => sequenceOf(a) - sequenceOf(b));

      const cancellation = {
        get aborted() {
          return channel.aborted || signal?.aborted === true;
        },
        get reason() {
          return channel.reason ?? signal?.reason;
        },
      };
      if (cancellation.aborted) throw cancellation.reason;
      const text = change(stored.map(({ content }) => content.toString()));
      if (text !== undefined) {
        const sequence = Math.max(Date.now(), ...stored.map((message) => sequenceOf(message) + 1));
        const properties = {
          contentType: 'application/json',
          headers: { [SEQUENCE_HEADER]: String(sequence) },
        };
        const frame = { content: Buffer.from(text), properties };
        await this.publisher.send(queueDestination(this.queue), frame, cancellation);
      }
      if (stored.length > 0) channel.raw.ackAll();
      return text;
    });
  }
}
