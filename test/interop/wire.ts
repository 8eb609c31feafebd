import { type ConfirmChannel, connect, type ConsumeMessage } from 'amqplib';
import { onCleanUp } from '../support';
import { CONTRACTS, DATA_FLOW, rtId, TENANT } from './names';

/** A plain AMQP channel, to look at the broker and to send what no proper sender would. */
export async function openChannel(url: string): Promise<ConfirmChannel> {
  const connection = (await connect(url, { noDelay: true })).on('error', () => {});
  // A test may have stopped the broker.
  onCleanUp(() => connection.close().catch(() => {}));
  const channel = await connection.createConfirmChannel();
  // The call that closed the channel is rejected with the same error.
  return channel.on('error', () => {});
}

/** Collects copies of what is published to an existing exchange. */
export async function tap(channel: ConfirmChannel, exchange: string) {
  const messages: ConsumeMessage[] = [];
  const { queue } = await channel.assertQueue('', { exclusive: true });
  await channel.bindQueue(queue, exchange, '#');
  await channel.consume(queue, (message) => message && messages.push(message), { noAck: true });
  // Unbinding is safe at any time, whereas a queue that vanishes makes the broker refuse publishes in flight.
  return { messages, stop: () => channel.unbindQueue(queue, exchange, '#') };
}

export const CONTENT_TYPE = 'application/vnd.masstransit+json';

/** A small envelope around one of the pipeline-data contracts. */
export function envelope(type: string, fields: object = {}, envelopeFields: object = {}): string {
  const message = {
    tenantId: TENANT,
    dataFlowRtId: DATA_FLOW,
    pipelineRtEntityId: { ckTypeId: 'System.Communication/Pipeline', rtId: rtId(11) },
    value: '{}',
    transactionStartedDateTime: '2027-01-02T01:59:36.2433362Z',
    ...fields,
  };
  return JSON.stringify({ ...envelopeFields, messageType: [CONTRACTS + type], message });
}
