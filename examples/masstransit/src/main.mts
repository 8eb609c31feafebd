// A Nest microservice and a client that speak MassTransit's format, so either side can be a .NET service. Try:
//   npx tsc -p examples/masstransit && BROKER_URL=amqp://localhost node examples/masstransit/dist/main.mjs
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Ctx, EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import { MassTransitClient, MassTransitContext, MassTransitServer } from 'dataflow-host/masstransit';
import { firstValueFrom, ReplaySubject } from 'rxjs';

interface Order {
  article: string;
  quantity: number;
}

const placed = new ReplaySubject<Order>();

/** A pattern is the .NET type of a message, as `Namespace:Name`. */
@Controller()
class OrdersController {
  // Without `<string>`, NestJS 12's types refuse the `@Ctx()` parameter.
  @EventPattern<string>('Shop.Contracts:OrderPlaced')
  onPlaced(@Payload() order: Order, @Ctx() context: MassTransitContext): void {
    console.log('Received:', context.getEnvelope().messageType);
    placed.next(order);
  }

  @MessagePattern('Shop.Contracts:GetPrice', { responseType: 'Shop.Contracts:Price' })
  price(@Payload() { quantity }: Order): { cents: number } {
    return { cents: quantity * 20 };
  }
}

@Module({ controllers: [OrdersController] })
class AppModule {}

const urls = [process.env.BROKER_URL ?? 'amqp://localhost'];
const service = await NestFactory.createMicroservice(AppModule, {
  strategy: new MassTransitServer({ urls, queue: 'orders' }),
  logger: ['warn', 'error'],
});
await service.listen();

const client = new MassTransitClient({ urls });
const order: Order = { article: 'M8', quantity: 3 };
console.log('Price:', await firstValueFrom(client.send('Shop.Contracts:GetPrice', order)));
await firstValueFrom(client.emit('Shop.Contracts:OrderPlaced', order));
console.log('Placed:', await firstValueFrom(placed));

await client.close();
await service.close();
