import { connect, type ConsumeMessage, type Options } from 'amqplib';
import { eventually, newVhost, onCleanUp, type VhostOptions } from '../../../test/support';
import { namesOf } from '../src/rabbitmq/wire/names';
import { newPipeline } from './fixture.shared-spec';

export const NS = 'urn:message:Meshmakers.Octo.Communication.Contracts.MessageObjects:';
export const TEMPORARY = { durable: false, autoDelete: true };

export const envelope = (type: string, message: object, more = {}) =>
  JSON.stringify({ messageType: [NS + type], message, ...more });
export const bodyOf = (message: { content: Buffer }) => JSON.parse(message.content.toString());
export const valueOf = (message: { content: Buffer }) => JSON.parse(bodyOf(message).message.value);

/** A new pipeline on the broker at `url`, with a plain AMQP client that plays the other side. */
export async function stage(url: string) {
  const connection = (await connect(url, { noDelay: true })).on('error', () => {});
  onCleanUp(() => connection.close().catch(() => {}));
  const channel = (await connection.createConfirmChannel()).on('error', () => {});
  const pipeline = newPipeline();
  const names = namesOf('default', pipeline);

  /** For a request that may be refused, which closes its channel. */
  const newChannel = async () => (await connection.createChannel()).on('error', () => {});

  async function publish(exchange: string, body: string | Buffer, options: Options.Publish = {}) {
    channel.publish(exchange, '', Buffer.from(body), options);
    await channel.waitForConfirms();
  }

  /** Takes the messages of a temporary endpoint, declared as .NET does. */
  async function listen(name: string) {
    const messages: ConsumeMessage[] = [];
    await channel.assertExchange(name, 'fanout', TEMPORARY);
    await channel.assertQueue(name, { ...TEMPORARY, exclusive: true });
    await channel.bindQueue(name, name, '');
    await channel.consume(name, (message) => message && messages.push(message), { noAck: true });
    return messages;
  }

  /** Subscribes as a topic-style adapter does. */
  async function subscribeToTopic() {
    const name = `${names.topic}-${names.routingKey}-sub`;
    const messages = await listen(name);
    await channel.assertExchange(names.topic, 'topic');
    await channel.bindExchange(name, names.topic, names.routingKey);
    return messages;
  }

  /** Undefined for a queue that does not exist. */
  async function depth(queue: string) {
    const probe = await newChannel();
    const found = await probe.checkQueue(queue).catch(() => undefined);
    if (found) await probe.close();
    return found?.messageCount;
  }

  /** Waits for the one message of a queue. */
  async function takeOnly(queue: string) {
    await eventually(async () => expect(await depth(queue)).toBe(1));
    return (await channel.get(queue, { noAck: true })) as ConsumeMessage;
  }

  return { url, pipeline, names, channel, newChannel, publish, listen, subscribeToTopic, depth, takeOnly };
}

export const stageOnNewVhost = async (options?: VhostOptions) => stage(await newVhost(options));
