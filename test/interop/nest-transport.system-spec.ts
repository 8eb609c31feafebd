// A Nest app that knows nothing of pipelines, talking to an ordinary MassTransit service.
import { randomUUID } from 'node:crypto';
import {
  Consume,
  eventContract,
  MassTransitClient,
  MassTransitContext,
  MassTransitServer,
  requestContract,
  RequestFaultError,
  RequestTimeoutError,
} from '@dataflow-host/masstransit';
import { Controller, type INestMicroservice, Injectable, Module, ValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import {
  type ClientProxy,
  Ctx,
  EventPattern,
  MessagePattern,
  Payload,
  RpcException,
} from '@nestjs/microservices';
import { Min } from 'class-validator';
import { lastValueFrom } from 'rxjs';
import { eventually, newVhost, waitFor } from '../support';
import { type Peer, startPeer } from './peer';
import { openChannel } from './wire';

const ORDER_PLACED = 'Shop.Contracts:OrderPlaced';
const GET_QUOTE = 'Shop.Contracts:GetQuote';

describe('a Nest server', () => {
  @Injectable()
  class Orders {
    readonly placed: object[] = [];
  }

  @Controller()
  class ShopController {
    constructor(private readonly orders: Orders) {}

    @EventPattern(ORDER_PLACED)
    onOrder(@Payload() order: { total: number }) {
      if (order.total < 0) throw new Error('The total is negative');
      this.orders.placed.push(order);
    }

    @MessagePattern(GET_QUOTE, { responseType: 'Shop.Contracts:Quote' })
    async quote(@Payload() { sku, quantity }: { sku: string; quantity: number }) {
      if (sku === 'unknown') throw new RpcException('No such article');
      return { sku, total: quantity * 4 };
    }
  }

  @Module({ controllers: [ShopController], providers: [Orders] })
  class ShopModule {}

  let url: string, peer: Peer, app: INestMicroservice;

  beforeAll(async () => {
    url = await newVhost({ restrictedUser: true });
    peer = await startPeer({ url, instancePrefix: null });
    const strategy = new MassTransitServer({ urls: [url], queue: 'nest-shop' });
    app = await NestFactory.createMicroservice(ShopModule, { strategy, logger: false });
    await app.listen();
  });
  afterAll(() => app?.close());

  test('gets what .NET publishes by message type', async () => {
    await peer.placeOrder({ orderId: 'A-1', total: 19.5 });
    const { placed } = app.get(Orders);
    await waitFor(() => placed.length);
    // MassTransit writes a decimal as a string.
    expect(placed).toEqual([{ orderId: 'A-1', total: '19.5' }]);
  });

  test('sets an event aside when its handler throws', async () => {
    await peer.placeOrder({ orderId: 'A-2', total: -1 });
    const { content, properties } = await eventually(async () => {
      const channel = await openChannel(url);
      return waitFor(() => channel.get('nest-shop_error'), { timeoutMs: 0 });
    });
    expect(JSON.parse(content.toString()).message.orderId).toBe('A-2');
    expect(properties.headers).toMatchObject({ 'MT-Reason': 'fault' });
  });

  test("answers .NET's request client", async () => {
    expect(await peer.getQuote({ sku: 'bolt', quantity: 3 })).toEqual({ sku: 'bolt', total: 12 });
  });

  test('answers with a Fault when its handler throws', async () => {
    await expect(peer.getQuote({ sku: 'unknown', quantity: 1 })).rejects.toMatchObject({
      name: 'RequestFaultException',
      message: expect.stringContaining('No such article'),
    });
  });
});

describe('a Nest server with contracts, retries and redelivery', () => {
  class QuoteRequest {
    sku!: string;
    @Min(1) quantity!: number;
  }
  const OrderPlaced = eventContract<{ orderId: string }>(ORDER_PLACED);
  const Quote = eventContract<{ sku: string; total: number }>('Shop.Contracts:Quote');
  const GetQuote = requestContract<QuoteRequest, { sku: string; total: number }>(GET_QUOTE, Quote.type);
  const tries: string[] = [];

  @Controller()
  class ShopController {
    @Consume(OrderPlaced)
    onOrder(@Payload() { orderId }: { orderId: string }, @Ctx() context: MassTransitContext) {
      tries.push(`${context.getRedeliveryCount()}.${context.getRetryAttempt()}`);
      if (orderId === 'flaky') throw new Error('The ERP is down');
      if (orderId === 'never') throw new RpcException({ code: 'HANDED_BACK', message: 'not yet' });
      void context.publish(Quote, { sku: 'published', total: 1 });
      void context.send('queue:watcher', Quote, { sku: 'sent', total: 2 });
    }

    @Consume(GetQuote)
    async quote(@Payload() { sku, quantity }: QuoteRequest, @Ctx() context: MassTransitContext) {
      if (context.getRetryAttempt() === 0) throw new Error('The price list is locked');
      return { sku, total: quantity };
    }
  }

  @Module({ controllers: [ShopController] })
  class ShopModule {}

  let url: string, peer: Peer, app: INestMicroservice;

  beforeAll(async () => {
    url = await newVhost({ restrictedUser: true });
    peer = await startPeer({ url, instancePrefix: null });
    await peer.watchShop('watcher');
    const policy = { retry: [1], redelivery: [50, 100], maxHandBacks: 1 };
    const strategy = new MassTransitServer({ urls: [url], queue: 'shop', ...policy });
    app = await NestFactory.createMicroservice(ShopModule, { strategy, logger: false });
    await app.useGlobalPipes(new ValidationPipe()).listen();
  });
  beforeEach(() => void (tries.length = peer.received.length = 0));
  afterAll(() => app?.close());

  test('retries and redelivers, and publishes one fault at the end', async () => {
    await peer.placeOrder({ orderId: 'flaky', total: 1 });
    await waitFor(() => peer.received.length);
    expect(tries).toEqual(['0.0', '0.1', '1.0', '1.1', '2.0', '2.1']);
    expect(peer.received).toMatchObject([
      { kind: 'fault', message: { exceptions: [{ message: 'The ERP is down' }] } },
    ]);
    const failed = await (await openChannel(url)).get('shop_error');
    expect(failed && failed.properties.headers).toMatchObject({
      'MT-Fault-RetryCount': 1,
      'MT-Fault-RedeliveryCount': 2,
    });
  });

  test('ends the handing back', async () => {
    await peer.placeOrder({ orderId: 'never', total: 1 });
    await waitFor(() => peer.received.length);
    expect(tries).toEqual(['0.0', '0.0', '1.0', '2.0']);
    expect(peer.received[0]!.message.exceptions[0].message).toBe(
      'The message was handed back more than 1 times: not yet',
    );
  });

  test('publishes and sends within the conversation', async () => {
    const id = randomUUID();
    await peer.placeOrder({ orderId: id, total: 1 });
    await waitFor(() => peer.received.length === 2);
    expect(peer.received.map(({ message }) => message.sku).sort()).toEqual(['published', 'sent']);
    for (const { ids } of peer.received)
      expect(ids).toEqual({ conversationId: id, correlationId: id, initiatorId: id, tenant: 'north' });
  });

  test('retries a request, and tells what a ValidationPipe found', async () => {
    expect(await peer.getQuote({ sku: 'nut', quantity: 2 })).toEqual({ sku: 'nut', total: 2 });
    await expect(peer.getQuote({ sku: 'nut', quantity: 0 })).rejects.toMatchObject({
      name: 'RequestFaultException',
      message: expect.stringContaining('quantity must not be less than 1'),
    });
  });
});

describe('a Nest client', () => {
  let peer: Peer, client: ClientProxy;

  beforeAll(async () => {
    const url = await newVhost({ restrictedUser: true });
    peer = await startPeer({ url, instancePrefix: null });
    await peer.serveShop('dotnet-shop');
    client = new MassTransitClient({ urls: [url] });
  });
  afterAll(() => client?.close());

  test.each([
    ['by message type', ORDER_PLACED],
    ['to a queue', { type: ORDER_PLACED, address: 'queue:dotnet-shop' }],
  ])('emits %s', async (_, pattern) => {
    peer.received.length = 0;
    await lastValueFrom(client.emit(pattern, { orderId: 'B-1', total: 7.25 }));
    await waitFor(() => peer.received.length);
    expect(peer.received).toMatchObject([{ kind: 'order', message: { orderId: 'B-1', total: 7.25 } }]);
  });

  test('sets a correlation id, which must be a GUID', async () => {
    const correlationId = randomUUID();
    await lastValueFrom(client.emit({ type: ORDER_PLACED, correlationId }, { orderId: 'B-2', total: 1 }));
    await waitFor(() => peer.received.some(({ ids }) => ids.correlationId === correlationId));
    await expect(lastValueFrom(client.emit({ type: ORDER_PLACED, correlationId: '7' }, {}))).rejects.toThrow(
      'GUID',
    );
  });

  test("gets a .NET consumer's response", async () => {
    const quote = await lastValueFrom(client.send(GET_QUOTE, { sku: 'nut', quantity: 3 }));
    expect(quote).toEqual({ sku: 'nut', total: '7.5' });
  });

  test("gets a .NET consumer's exception", async () => {
    const error = await lastValueFrom(client.send(GET_QUOTE, { sku: 'nut', quantity: 0 })).catch(
      (error) => error,
    );
    expect(error).toBeInstanceOf(RequestFaultError);
    expect(error.message).toContain('The quantity must be positive');
  });

  test('times out on a request that nobody consumes', async () => {
    const response = client.send({ type: 'Shop.Contracts:Unheard', timeoutMs: 300 }, {});
    await expect(lastValueFrom(response)).rejects.toBeInstanceOf(RequestTimeoutError);
  });
});
