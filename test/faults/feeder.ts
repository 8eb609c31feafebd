import { randomUUID } from 'node:crypto';
import type { ConfirmChannel } from 'amqplib';
import { CONTENT_TYPE, envelope, openChannel } from '../interop/wire';
import { eventQueueOf, FLOW } from './hosts';

/** Puts events straight into the queue of a pipeline that a host has declared. */
export class Feeder {
  private constructor(private readonly channel: ConfirmChannel) {}

  static async open(broker: string): Promise<Feeder> {
    return new Feeder(await openChannel(broker));
  }

  /** `value` is JSON text. Resolves once all are confirmed. */
  async feed(pipeline: string, value: string, count = 1): Promise<void> {
    const content = Buffer.from(envelope('PipelineDataReceived', { ...FLOW, value }));
    for (let sent = 0; sent < count; sent++)
      this.channel.publish(eventQueueOf(pipeline), '', content, { contentType: CONTENT_TYPE });
    await this.channel.waitForConfirms();
  }

  /** Persistent events with ids, in the order given, as a .NET adapter sends them. */
  async feedEach(pipeline: string, values: readonly string[]): Promise<void> {
    for (const value of values) {
      const messageId = randomUUID();
      const content = Buffer.from(envelope('PipelineDataReceived', { ...FLOW, value }, { messageId }));
      const properties = { contentType: CONTENT_TYPE, messageId, persistent: true };
      this.channel.publish(eventQueueOf(pipeline), '', content, properties);
    }
    await this.channel.waitForConfirms();
  }

  async backlog(pipeline: string): Promise<number> {
    return (await this.channel.checkQueue(eventQueueOf(pipeline))).messageCount;
  }
}
