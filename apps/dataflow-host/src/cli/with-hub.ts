import { pause } from '@dataflow-host/common';
import { createEventHub, type EventHub, type HubOptions } from '@dataflow-host/event-hub';

const CONNECT_TIMEOUT_MS = 10_000;

/** Unlike a host, a command that is meant to end gives up on a broker that is away. */
export async function untilConnected(hub: EventHub): Promise<void> {
  const deadline = Date.now() + CONNECT_TIMEOUT_MS;
  while (hub.transport.status.state === 'connecting') {
    if (Date.now() > deadline)
      throw new Error(`Cannot reach the broker: ${hub.transport.status.reason ?? 'it does not answer'}`);
    await pause(5);
  }
}

/** Lends a connected hub to a command. */
export async function withHub<T>(options: HubOptions, use: (hub: EventHub) => Promise<T>): Promise<T> {
  const hub = await createEventHub(options);
  try {
    await untilConnected(hub);
    return await use(hub);
  } finally {
    await hub.close();
  }
}
