import { FleetView } from '@dataflow-host/dataflow';
import type { EventHub, HubOptions } from '@dataflow-host/event-hub';
import { withHub } from './with-hub';

const ANSWER_MS = 3000;

/** Lends a command the way to ask all replicas. */
export function withFleet<T>(
  options: HubOptions,
  use: (fleet: FleetView, hub: EventHub) => Promise<T>,
): Promise<T> {
  return withHub(options, async (hub) => {
    const fleet = new FleetView(hub.replicas, ANSWER_MS);
    try {
      return await use(fleet, hub);
    } finally {
      await fleet.leave();
    }
  });
}
