import { Controller, type INestMicroservice, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Ctx, EventPattern, MessagePattern, Payload, RpcException } from '@nestjs/microservices';
import { connect } from 'amqplib';
import { lastValueFrom } from 'rxjs';
import { eventually, newVhost, sharedBroker, waitFor } from '../../../../test/support';
import { Bus, MassTransitClient, MassTransitContext, MassTransitServer, queueDestination } from '..';

const placed: unknown[] = [];

@Controller()
class ShopController {
  @EventPattern('Shop:OrderPlaced')
  onPlaced(@Payload() order: any, @Ctx() context: MassTransitContext) {
    if (order.id < 0) throw new RpcException('no such order');
    placed.push({ ...order, ...context.getEnvelope().headers });
    if (order.notYet && placed.length === 1) throw new RpcException({ code: 'HANDED_BACK' });
  }

  @MessagePattern('Shop:GetPrice', { responseType: 'Shop:Price' })
  async getPrice(@Payload() { sku }: any) {
    if (!sku) throw new RpcException('no such article');
    return { sku, amount: 9.5 };
  }
}

@Module({ controllers: [ShopController] })
class ShopModule {}

let url: string;
let app: INestMicroservice;
let client: MassTransitClient;
const queueDepth = async (name: string) =>
  (await sharedBroker().management.list('queues', url)).find((queue) => queue.name === name)?.messages;

beforeAll(async () => {
  url = await newVhost();
  const strategy = new MassTransitServer({ urls: [url], queue: 'shop' });
  app = await NestFactory.createMicroservice(ShopModule, { strategy, logger: false });
  await app.listen();
  client = new MassTransitClient({ urls: [url] });
});
beforeEach(() => void (placed.length = 0));
afterAll(() => Promise.all([app.close(), client.close()]));

it('delivers an event that is published by type, or sent to the queue', async () => {
  await lastValueFrom(client.emit('Shop:OrderPlaced', { id: 1 }), { defaultValue: 0 });
  await waitFor(() => placed.length === 1);
  const pattern = {
    type: 'Shop:RushOrder',
    baseTypes: ['Shop:OrderPlaced'],
    address: 'queue:shop',
    headers: { via: 'phone' },
  };
  await lastValueFrom(client.emit(pattern, { id: 2 }), { defaultValue: 0 });
  await eventually(() => expect(placed).toEqual([{ id: 1 }, { id: 2, via: 'phone' }]));
});

it('delivers a published event to the consumers of its base types', async () => {
  client.emit({ type: 'Shop:RushOrder', baseTypes: ['Shop:OrderPlaced'] }, { id: 3 });
  await eventually(() => expect(placed).toEqual([{ id: 3 }]));
});

it('delivers again what a handler hands back', async () => {
  client.emit('Shop:OrderPlaced', { notYet: true });
  await eventually(() => expect(placed).toEqual([{ notYet: true }, { notYet: true }]));
});

it('answers a request', async () => {
  expect(await lastValueFrom(client.send('Shop:GetPrice', { sku: 'A' }))).toEqual({ sku: 'A', amount: 9.5 });
});

it('answers a failed request with a fault, and keeps the request in _error', async () => {
  await expect(lastValueFrom(client.send('Shop:GetPrice', {}))).rejects.toMatchObject({
    code: 'REQUEST_FAULT',
    message: 'no such article',
  });
  await eventually(async () => expect(await queueDepth('shop_error')).toBe(1));
});

it('times out on a request that nobody takes', async () => {
  await eventually(() =>
    expect(lastValueFrom(client.send({ type: 'Shop:Unknown', timeoutMs: 300 }, {}))).rejects.toThrow(
      'nobody was listening',
    ),
  );
});

it('publishes the fault of an event, and answers on direct reply-to', async () => {
  const connection = await connect(url);
  const channel = await connection.createChannel();
  const received: any[] = [];
  const consume = (queue: string) =>
    channel.consume(queue, (raw) => received.push(JSON.parse(String(raw!.content)).message), { noAck: true });
  const { exchange } = await channel.assertExchange('MassTransit:Fault--Shop:OrderPlaced--', 'fanout');
  const { queue } = await channel.assertQueue('', { exclusive: true });
  await channel.bindQueue(queue, exchange, '');
  await consume(queue);
  client.emit('Shop:OrderPlaced', { id: -1 });
  await eventually(() =>
    expect(received).toMatchObject([{ exceptions: [{ message: 'no such order' }], message: { id: -1 } }]),
  );

  const replyTo = 'amq.rabbitmq.reply-to';
  await consume(replyTo);
  const request = {
    messageType: ['urn:message:Shop:GetPrice'],
    message: { sku: 'B' },
    responseAddress: `rabbitmq://host/${replyTo}`,
  };
  channel.publish('shop', '', Buffer.from(JSON.stringify(request)), { replyTo });
  await eventually(() => expect(received[1]).toEqual({ sku: 'B', amount: 9.5 }));
  await connection.close();
});

it('keeps confirms in step after a message that cannot be encoded', async () => {
  const bus = new Bus({ urls: [url] });
  const send = (messageId: string) =>
    bus.publisher.send(queueDestination('plain'), { content: Buffer.from('1'), properties: { messageId } });
  const outcomes = await Promise.allSettled([send('a'), send('b'.repeat(70_000)), send('c')]);
  await bus.close();
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
});
