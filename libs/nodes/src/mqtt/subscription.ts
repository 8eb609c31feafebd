import { messageOf } from '@dataflow-host/common';
import type { StateStore } from '@dataflow-host/event-hub';
import type { ConnectedClient } from './mqtt-client';

const STATE_VERSION = 1;
/** Retained messages are sent only for a filter that the session does not have yet. MQTT 5 only. */
const RETAINED_IF_NEW = 1;

export interface Subscription {
  readonly clientId: string;
  readonly topics: readonly string[];
  readonly qos: 0 | 1;
}

/**
 * Gives the session these filters and no others. A broker does not tell which it has, and in MQTT 3.1.1 sends
 * all retained messages again for each SUBSCRIBE, so the trigger's state remembers them.
 */
export async function subscribe(
  { client, connack }: ConnectedClient,
  wanted: Subscription,
  state: StateStore,
): Promise<void> {
  const { clientId, topics, qos } = wanted;
  const text = await state.read();
  const remembered = connack.sessionPresent ? parse(text) : undefined;
  const had = remembered?.clientId === clientId ? remembered : undefined;
  const remember = (subscription: Subscription): Promise<void> =>
    state.write(JSON.stringify({ version: STATE_VERSION, ...subscription }));
  // If the connection ends before the new session has its filters, the next one must not count on them.
  if (text !== undefined && !had) await remember({ ...wanted, topics: [] });

  const added = topics.filter((topic) => had?.qos !== qos || !had.topics.includes(topic));
  const removed = had?.topics.filter((topic) => !topics.includes(topic)) ?? [];
  for (const topic of added) {
    await client.subscribeAsync(topic, { qos, rh: RETAINED_IF_NEW }).catch((cause: unknown) => {
      throw new Error(`The MQTT broker refuses the topic '${topic}': ${messageOf(cause)}`, { cause });
    });
  }
  if (removed.length > 0) await client.unsubscribeAsync(removed);
  if (added.length + removed.length > 0) await remember(wanted);
}

/** State that cannot be read costs no more than subscribing again. */
function parse(text: string | undefined): Subscription | undefined {
  try {
    const state = JSON.parse(text ?? '') as Subscription & { version: number };
    return state.version === STATE_VERSION && Array.isArray(state.topics) ? state : undefined;
  } catch {
    return undefined;
  }
}
