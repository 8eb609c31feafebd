import { type ConfirmChannel, connect, type ConsumeMessage } from 'amqplib';
import { onCleanUp } from '../support';

/** A plain AMQP channel, to look at the broker and to send what no proper sender would. */
export async function openChannel(url: string): Promise<ConfirmChannel> {
  const connection = await connect(url, { noDelay: true });
  onCleanUp(() => connection.close());
  const channel = await connection.createConfirmChannel();
  // The call that closed the channel is rejected with the same error.
  return channel.on('error', () => {});
}

/** A list that fills with copies of what is published to an existing exchange. */
export async function tap(channel: ConfirmChannel, exchange: string, key = '#'): Promise<ConsumeMessage[]> {
  const messages: ConsumeMessage[] = [];
  const { queue } = await channel.assertQueue('', { exclusive: true, autoDelete: true });
  await channel.bindQueue(queue, exchange, key);
  await channel.consume(queue, (message) => message && messages.push(message), { noAck: true });
  return messages;
}
