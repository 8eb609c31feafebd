import type { EventHub } from './event-hub';
import type { HubOptions } from './hub-options';
import { InProcessEventHub } from './in-process/in-process.hub';

/** Never waits for the broker: the hub connects in the background and reports in `status`. */
export async function createEventHub(options: HubOptions): Promise<EventHub> {
  if (!options.broker) return new InProcessEventHub(options);
  const { RabbitMqEventHub } = await import('./rabbitmq/rabbitmq.hub');
  return new RabbitMqEventHub(options.broker, options.maxMessageBytes);
}
