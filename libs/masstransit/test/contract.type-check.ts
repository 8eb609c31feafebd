// Compiled and never run: `npm run typecheck` fails if a mistake below is accepted, or a right use is refused.
import type { Observable } from 'rxjs';
import {
  Consume,
  eventContract,
  type MassTransitClient,
  type MassTransitContext,
  requestContract,
} from '../src';

const Placed = eventContract<{ id: number }>('Shop:Placed');
const GetPrice = requestContract<{ sku: string }, { cents: number }>('Shop:GetPrice', 'Shop:Price');

export class Handlers {
  @Consume(Placed)
  async placed(order: { id: number }, context: MassTransitContext): Promise<void> {
    await context.send('queue:a', { ...Placed, headers: { a: 1 } }, order);
    await context.publish('Shop:Untyped', { any: 'thing' });
    // @ts-expect-error: id is missing
    await context.publish(Placed, {});
  }

  // @ts-expect-error: id is a number
  @Consume(Placed)
  wrongPayload(order: { id: string }): string {
    return order.id;
  }

  @Consume(GetPrice)
  price(): Promise<{ cents: number }> {
    return Promise.resolve({ cents: 1 });
  }

  // @ts-expect-error: the response has cents
  @Consume(GetPrice)
  wrongResponse(): { euros: number } {
    return { euros: 1 };
  }

  request(client: MassTransitClient): Observable<{ cents: number }> {
    // @ts-expect-error: id is a number
    client.emit({ ...Placed, address: 'queue:a' }, { id: '1' });
    // @ts-expect-error: an event has no response
    client.send(Placed, { id: 1 });
    return client.send(GetPrice, { sku: 'a' });
  }
}
