// A Nest app that knows nothing of pipelines, talking to an ordinary MassTransit service.
import {
  MassTransitClient,
  MassTransitServer,
  RequestFaultError,
  RequestTimeoutError,
} from '@dataflow-host/masstransit';
import { Controller, type INestMicroservice, Injectable, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { type ClientProxy, EventPattern, MessagePattern, Payload, RpcException } from '@nestjs/microservices';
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
