import { Management, type VhostOptions } from './management';
import { startRabbitMq } from './rabbitmq';

/** Starts the broker that `newVhost` uses. Jest's global set-up calls this; a script calls it itself. */
export async function startSharedBroker(): Promise<void> {
  const { url, management } = await startRabbitMq();
  process.env.TEST_BROKER = JSON.stringify({ url, managementUrl: management.url });
}

export function sharedBroker(): { url: string; management: Management } {
  if (!process.env.TEST_BROKER) {
    throw new Error('No shared broker runs. Name the test *.system-spec.ts, or call startSharedBroker().');
  }
  const { url, managementUrl } = JSON.parse(process.env.TEST_BROKER);
  return { url, management: new Management(managementUrl) };
}

/** The AMQP URL of a new, empty vhost on the shared broker. */
export function newVhost(options?: VhostOptions): Promise<string> {
  const { url, management } = sharedBroker();
  return management.newVhost(url, options);
}
