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

  // Forwarders for callers that have yet to name the part they use.
  get status() {
    return { kind: this.transport.description, ...this.transport.status };
  }
  readonly sendEvent: Transport['sendEvent'] = (...args) => this.transport.sendEvent(...args);
  readonly outageOf: Transport['outageOf'] = (...args) => this.transport.outageOf(...args);
  readonly prepareTarget: Transport['prepareTarget'] = (...args) => this.transport.prepareTarget(...args);
  readonly sendCommand: Transport['sendCommand'] = (...args) => this.transport.sendCommand(...args);
  readonly sendExecute: Transport['sendExecute'] = (...args) => this.transport.sendExecute(...args);
  readonly onEvent: Transport['onEvent'] = (...args) => this.transport.onEvent(...args);
  readonly onCommand: Transport['onCommand'] = (...args) => this.transport.onCommand(...args);
  readonly onExecute: Transport['onExecute'] = (...args) => this.transport.onExecute(...args);
  readonly onTick: Transport['onTick'] = (...args) => this.transport.onTick(...args);
  readonly onReplay: Transport['onReplay'] = (...args) => this.transport.onReplay(...args);
  readonly retire: Transport['retire'] = (...args) => this.transport.retire(...args);
  readonly figures: Transport['statistics'] = (...args) => this.transport.statistics(...args);
  readonly lease: Coordination['lease'] = (...args) => this.coordination.lease(...args);
  readonly state: Coordination['state'] = (...args) => this.coordination.state(...args);
}
