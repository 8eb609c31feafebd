import { once } from 'node:events';
import { backOffMs, messageOf, pause } from '@dataflow-host/common';
import { TokenError } from '../identity/token-request';
import type { AdapterConfiguration, AdapterHub, HubCall } from './contracts';
import { ControllerConnection, type ControllerOptions } from './controller-connection';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 4000;
/** The controller announces a tenant's update just before it forgets the registration, so coming back at once is too early. */
const TENANT_UPDATE_MS = 3000;

export type ControllerStatus =
  { readonly isRegistered: true } | { readonly isRegistered: false; readonly reason: string };

export interface ControllerListener {
  /** The controller expects one deployment result for each call of this. It comes with each registration too. */
  configured(configuration: AdapterConfiguration): void;
  /** The tenant's data model has changed, or may have while the adapter was not registered. */
  modelChanged(): void;
  /** Called for changes only, and before `configured`. */
  statusChanged(status: ControllerStatus): void;
}

/** Keeps an adapter registered with the controller, through restarts, refusals and updates of the tenant. */
export class ControllerClient {
  status: ControllerStatus = { isRegistered: false, reason: 'Connecting to the controller' };
  private registered?: ControllerConnection;

  constructor(
    private readonly options: ControllerOptions,
    private readonly listener: ControllerListener,
  ) {}

  /** Connects again and again until `signal` aborts, which closes the connection at once. */
  async run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      try {
        await this.connect(signal);
      } catch (error) {
        if (this.registered) failures = 0;
        this.registered = undefined;
        if (signal.aborted) return;
        const subject = error instanceof TokenError ? '' : `The controller at ${this.options.url} `;
        this.report({ isRegistered: false, reason: subject + messageOf(error) });
      }
      await pause(backOffMs(++failures, FIRST_RETRY_MS, LONGEST_RETRY_MS), signal);
    }
  }

  /** Rejects while the adapter is not registered. */
  async call<Method extends keyof AdapterHub>(
    method: Method,
    ...args: Parameters<AdapterHub[Method]>
  ): Promise<ReturnType<AdapterHub[Method]>> {
    if (!this.registered) throw new Error('is not connected');
    const call = [method, ...args] as unknown as HubCall;
    return (await this.registered.invoke(...call)) as ReturnType<AdapterHub[Method]>;
  }

  /** Lasts as long as one connection, and throws why that ended. */
  private async connect(signal: AbortSignal): Promise<never> {
    let pushedEarly: AdapterConfiguration | undefined;
    const connection = new ControllerConnection(this.options, {
      pushed: (configuration) => {
        if (this.registered === connection) this.listener.configured(configuration);
        else pushedEarly = configuration;
      },
      modelChanged: () => this.listener.modelChanged(),
      tenantUpdateBegan: () =>
        void pause(TENANT_UPDATE_MS, connection.closed).then(() =>
          connection.close('is updating the tenant'),
        ),
    });
    const close = () => connection.close('is no longer needed');
    signal.addEventListener('abort', close);
    try {
      const answered = await this.register(connection);
      this.registered = connection;
      this.report({ isRegistered: true });
      this.listener.modelChanged();
      // A push that overtook the answer is the same configuration, or a newer one.
      this.listener.configured(pushedEarly ?? answered);
      if (!connection.closed.aborted) await once(connection.closed, 'abort');
      throw connection.closed.reason;
    } finally {
      signal.removeEventListener('abort', close);
      close();
    }
  }

  /** A refusal comes only after the handshake, so a connection counts once it has registered. */
  private async register(connection: ControllerConnection): Promise<AdapterConfiguration> {
    const { credentials, adapter, nodes, pipelineSchema } = this.options;
    const token = await credentials?.token();
    try {
      await connection.open(token);
      const call = ['RegisterAdapterWithSchemaAsync', adapter, nodes, pipelineSchema] as const;
      return (await connection.invoke(...call)) as AdapterConfiguration;
    } catch (cause) {
      const reason = messageOf(cause);
      // The controller does not say whether it was the token that it refused.
      if (token && !reason.startsWith('cannot be reached')) credentials?.invalidate(token);
      if (reason !== 'closed the connection') throw cause;
      throw new Error(`refused the adapter ${adapter.rtId}. Check its id, the tenant and the token`, {
        cause,
      });
    }
  }

  private report(status: ControllerStatus): void {
    if (JSON.stringify(status) === JSON.stringify(this.status)) return;
    this.status = status;
    this.listener.statusChanged(status);
  }
}
