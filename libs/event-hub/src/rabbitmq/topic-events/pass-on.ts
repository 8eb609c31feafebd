import { type Bus, copyOf, deliveryCount, fingerprint, type Frame } from '@dataflow-host/masstransit';
import type { Routes } from '../wire/routes';

const PASSED_ON_HEADER = 'DataFlow-Passed-On';

export interface PassedOn {
  readonly count: number;
  /** How many still wait. The queue's own count lags while the oldest is on its way back. */
  readonly left: number;
  /** The oldest event that still waits, because the topic has no subscriber. */
  readonly refused?: Frame;
  /** An event came round again, so someone has bound the queue itself to the topic. */
  readonly looped?: boolean;
}

/**
 * Moves the events that wait in the event queue to the topic's subscribers, oldest first, and stops at
 * the first that finds none. `delivered` is one that has just been published from a copy.
 */
export function passOn(bus: Bus, routes: Routes, delivered?: Frame): Promise<PassedOn> {
  const queue = routes.names.events;
  return bus.receiving.use(async (channel) => {
    const { raw } = channel;
    let count = 0;
    let left = 0;
    const done = async (outcome?: Pick<PassedOn, 'refused' | 'looped'>) => {
      await channel.flushAcks(queue);
      return { count, left, ...outcome };
    };
    for (let message; (message = await raw.get(queue)); count++) {
      left = message.fields.messageCount + 1;
      if (message.properties.headers?.[PASSED_ON_HEADER]) return done({ looped: true });
      const copy = copyOf(message);
      const headers = { ...(copy.properties.headers as object), [PASSED_ON_HEADER]: true };
      const frame = { content: copy.content, properties: { ...copy.properties, headers } };
      const alreadySent = count === 0 && delivered && fingerprint(delivered) === fingerprint(frame);
      if (alreadySent || (await bus.publisher.send(routes.tryTopic, frame, channel))) {
        raw.ack(message);
        left--;
      } else if (deliveryCount(message) < 2) {
        // The end of the channel puts it back.
        return done({ refused: frame });
      } else {
        // It gives up its place rather than reach a quorum queue's delivery limit.
        await bus.publisher.send(routes.eventQueue, copy, channel);
        raw.ack(message);
        return done();
      }
    }
    return done();
  });
}
