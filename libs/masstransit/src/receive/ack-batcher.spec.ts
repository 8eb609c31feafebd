import fc from 'fast-check';
import { AckBatcher } from './ack-batcher';

/** Keeps count as RabbitMQ does, which closes the channel on a tag that is not outstanding. */
function deliver(count: number) {
  const messages = Array.from({ length: count }, (_, index): any => ({ fields: { deliveryTag: index + 1 } }));
  const outstanding = new Set(messages);
  const broker = { frames: 0, unknownTags: 0 };
  const settle = (message: any, multiple?: boolean) => {
    broker.frames++;
    if (!outstanding.delete(message)) broker.unknownTags++;
    if (multiple)
      messages.slice(0, message.fields.deliveryTag).forEach((earlier) => outstanding.delete(earlier));
  };
  const acks = new AckBatcher({ aborted: false, raw: { ack: settle, reject: (message) => settle(message) } });
  for (const message of messages) acks.unfinished.add(message);
  return { messages, outstanding, broker, acks };
}

it('acknowledges a turn of finished messages in one frame', async () => {
  const { messages, outstanding, broker, acks } = deliver(64);
  for (const message of [...messages].reverse()) acks.ack(message);
  await new Promise(setImmediate);
  expect([broker.frames, outstanding.size]).toEqual([1, 0]);
});

it('acknowledges exactly what is finished, in whatever order that happens', () => {
  const steps = fc.uniqueArray(fc.tuple(fc.nat(19), fc.boolean(), fc.boolean()), {
    selector: ([index]) => index,
    maxLength: 20,
    size: 'max',
  });
  fc.assert(
    fc.property(steps, (order) => {
      const { messages, outstanding, broker, acks } = deliver(20);
      for (const [index, requeue, flush] of order) {
        if (requeue) acks.requeue(messages[index]);
        else acks.ack(messages[index]);
        if (!flush) continue;
        acks.flush();
        expect([...outstanding]).toEqual([...acks.unfinished]);
      }
      expect(broker.unknownTags).toBe(0);
    }),
    { seed: 5, numRuns: 300 },
  );
});
