/// <reference lib="es2024.string" />
import { ignore, messageOf } from '@dataflow-host/common';
import type { HttpClient, HttpRequest, HubConnection } from '@microsoft/signalr';
import { describeFetchFailure } from '../fetch-failure';
import type { ClientCredentials } from '../identity/client-credentials';
import type { AdapterConfiguration, EntityId, HubCall, NodeDescriptor } from './contracts';

const CONNECT_TIMEOUT_MS = 10_000;
/** The controller takes one call at a time, and waking an adapter may take it a minute. */
const CALL_TIMEOUT_MS = 90_000;

export interface ControllerOptions {
  readonly url: string;
  readonly tenantId: string;
  readonly adapter: EntityId;
  /** Without them, no token is sent. */
  readonly credentials?: ClientCredentials;
  readonly nodes: readonly NodeDescriptor[];
  readonly pipelineSchema: string;
}

interface Callbacks {
  pushed(configuration: AdapterConfiguration): void;
  tenantUpdateBegan(): void;
  modelChanged(): void;
}

/** The controller has answered a call with an error. */
export class RefusedCallError extends Error {
  /** The controller is older than the method. */
  readonly isUnknownMethod: boolean;

  constructor(
    readonly method: string,
    answer: string,
  ) {
    super(`refused ${method}: ${serversWords(answer)}`);
    this.isUnknownMethod = answer.endsWith('Method does not exist.');
  }
}

/** One SignalR connection to the controller's adapter hub. Its errors complete "The controller …". */
export class ControllerConnection {
  /** Aborts when the connection has ended, with the reason as an error. */
  readonly closed: AbortSignal;
  private readonly closing = new AbortController();
  private hub?: HubConnection;

  constructor(
    private readonly options: ControllerOptions,
    private readonly callbacks: Callbacks,
  ) {
    this.closed = this.closing.signal;
  }

  async open(token: string | undefined): Promise<void> {
    const signalr = await import('@microsoft/signalr');
    this.closed.throwIfAborted();
    const { url, tenantId, adapter } = this.options;
    const hub = (this.hub = new signalr.HubConnectionBuilder()
      .withUrl(`${url.replace(/\/$/, '')}/${encodeURIComponent(tenantId)}/adapterHub`, {
        headers: {
          'adapter-rtId': adapter.rtId,
          'adapter-ckTypeId': adapter.ckTypeId,
          ...(token && { Authorization: `Bearer ${token}` }),
        },
        transport: signalr.HttpTransportType.WebSockets,
        httpClient: this.negotiator(signalr),
      })
      .configureLogging(signalr.LogLevel.None)
      .build());
    hub.on('AdapterConfigurationUpdatedAsync', (_tenantId, configuration: AdapterConfiguration) =>
      this.callbacks.pushed(configuration),
    );
    hub.on('PreUpdateTenantAsync', () => this.callbacks.tenantUpdateBegan());
    // This one goes to the adapters of all tenants.
    hub.on('CkModelChangedAsync', (changed: string) => {
      if (changed.toLowerCase() === tenantId.toLowerCase()) this.callbacks.modelChanged();
    });
    hub.onclose((error) => this.close(describeClose(error)));
    await this.within(
      CONNECT_TIMEOUT_MS,
      hub.start().catch((error) => this.close(describeClose(error))),
    );
    this.closed.throwIfAborted();
  }

  /** Always waits for the answer: SignalR drops a call that does not bind in silence if nobody does. */
  async invoke(...[method, ...args]: HubCall): Promise<unknown> {
    try {
      return await this.within(CALL_TIMEOUT_MS, this.hub!.invoke(method, ...args.map(wellFormed)));
    } catch (cause) {
      // SignalR fails the calls under way just before it says why the connection has ended.
      await new Promise(setImmediate);
      this.closed.throwIfAborted();
      const message = messageOf(cause);
      if (/^(?:An unexpected error occurred|Failed to invoke) /.test(message))
        throw new RefusedCallError(method, message);
      this.close('closed the connection');
      throw this.closed.reason;
    }
  }

  close(reason: string): void {
    this.closing.abort(new Error(reason));
    this.hub?.stop().catch(ignore);
  }

  private within<T>(timeoutMs: number, work: Promise<T>): Promise<T> {
    const { closed } = this;
    return new Promise<T>((resolve, reject) => {
      const timer = setTimeout(() => {
        this.close(`did not answer within ${timeoutMs / 1000} s`);
        reject(closed.reason as Error);
      }, timeoutMs).unref();
      work
        .then(resolve, reject)
        .finally(() => clearTimeout(timer))
        .catch(ignore);
    });
  }

  /** SignalR's own HTTP client loses the cause of a failure, such as a bad certificate. */
  private negotiator({ HttpResponse }: typeof import('@microsoft/signalr')): HttpClient {
    const send = async ({ url, method, headers }: HttpRequest) => {
      const response = await fetch(url!, { method, headers, signal: this.closed }).catch((error) =>
        this.close(`cannot be reached: ${describeFetchFailure(error)}`),
      );
      if (response && !response.ok) this.close(`answered ${response.status} ${response.statusText}`);
      this.closed.throwIfAborted();
      return new HttpResponse(response!.status, response!.statusText, await response!.text());
    };
    return { send, getCookieString: () => '' } as Pick<HttpClient, 'send' | 'getCookieString'> as HttpClient;
  }
}

function describeClose(error: unknown): string {
  const message = error ? messageOf(error) : '';
  if (message.includes('on close')) return `closed the connection: ${serversWords(message)}`;
  if (message.includes('timeout elapsed')) return 'has gone silent';
  if (message.includes('WebSocket failed to connect')) return 'or a proxy before it takes no WebSocket';
  return 'closed the connection';
}

/** Without what SignalR puts before the message of the server's exception. */
function serversWords(message: string): string {
  return /\w*Exception: (.*)/s.exec(message)?.[1] ?? message;
}

/** .NET rejects a whole call for half a surrogate pair, which cutting a text can leave. */
function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (!value || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, wellFormed(member)]));
}
