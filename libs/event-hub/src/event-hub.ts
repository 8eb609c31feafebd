import type { Coordination } from './contract/coordination';
import type { OutboxStatistics } from './contract/outbox';
import type { PauseStore } from './contract/pauses';
import type { SetAsideStore } from './contract/set-aside';
import type { Transport } from './contract/transport';
import type { Replicas } from './replicas/replicas';

/** What connects the pipelines of all hosts. Each of its parts can be replaced by itself. */
export class EventHub {
  private closing?: Promise<unknown>;

  constructor(
    readonly transport: Transport,
    readonly coordination: Coordination,
    readonly setAside: SetAsideStore,
    readonly replicas: Replicas,
    readonly pauses: PauseStore,
    /** Present if the transport confirms sends from the state folder, and so works without the broker. */
    readonly outbox?: { readonly statistics: OutboxStatistics },
  ) {}

  async close(): Promise<void> {
    await (this.closing ??= Promise.all([this.coordination.close(), this.transport.close()]));
  }
}
