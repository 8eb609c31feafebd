import { setMaxListeners } from 'node:events';
import { ignore } from '@dataflow-host/common';
import {
  DataError,
  type NodeScope,
  type OptionsClass,
  outlastOutage,
  rethrowWithEffect,
  type Run,
} from '@dataflow-host/pipeline';
import { untilAborted } from './until-aborted';

export type ConnectionScope = Pick<NodeScope, 'configuration' | 'resolvePath' | 'onClose' | 'node'>;

/** What a client knows of its own life. */
export interface ClientLife {
  /** Aborts when the client is lost, or when no node needs it any more. */
  readonly signal: AbortSignal;
  /** Says that the client is of no more use. It is closed, and the next use connects again. */
  lost(reason: Error): void;
  /** The place of a file that the configuration names. */
  resolvePath(path: string): string;
}

/** One node's way to a server. */
export interface Connection<Configuration, Client> {
  configuration(): Configuration;
  /** The shared client, connected first if there is none. This is one attempt. */
  client(signal: AbortSignal): Promise<Client>;
  /**
   * Does `work`, and does it again from its start after each outage, which shows in the node's health
   * meanwhile. If the run has to end first, its data stays at the source. Put all of a node's writes into one
   * `work`: `Once@1` takes it that nothing has happened if that has not begun.
   */
  use<T>(run: Run, work: (client: Client) => Promise<T>, onOutage?: () => void): Promise<T>;
}

interface Shared<Client> {
  users: number;
  current?: { readonly client: Promise<Client>; end(reason: Error): Promise<void> };
}

/**
 * How to reach one kind of server. Nodes with the same configuration share one client, which is connected
 * on first use and again when it is lost, and closed with the last pipeline that uses it.
 */
export abstract class Connector<Configuration extends object, Client> {
  private readonly shared = new Map<string, Shared<Client>>();

  /** @param slowAfterMs Work that takes longer shows as an outage while it goes on. */
  constructor(
    private readonly configurationClass: OptionsClass<Configuration>,
    private readonly slowAfterMs?: number,
  ) {}

  /** Called in a node's `compile`. It checks the configuration, and opens nothing. */
  named(name: string, scope: ConnectionScope): Connection<Configuration, Client> {
    const configuration = scope.configuration(name, this.configurationClass);
    let key: string | undefined;
    scope.onClose(() => {
      const joined = key;
      key = undefined;
      return joined === undefined ? undefined : this.leave(joined);
    });
    const client = async (signal: AbortSignal): Promise<Client> => {
      signal.throwIfAborted();
      const shared = this.shared.get((key ??= this.join(configuration(), scope)))!;
      return untilAborted((shared.current ??= this.open(shared, configuration(), scope)).client, signal);
    };
    const attempt = async <T>(run: Run, work: (client: Client) => Promise<T>): Promise<T> => {
      const { slowAfterMs } = this;
      const reason = `The server has not answered for ${slowAfterMs! / 1000} s`;
      const slow = slowAfterMs && setTimeout(() => scope.node.reportOutage(reason), slowAfterMs);
      try {
        return await work(await client(run.signal));
      } finally {
        clearTimeout(slow);
      }
    };
    return {
      configuration,
      client,
      use: (run, work, onOutage) => {
        let hasBegun = false;
        const begin = (connected: Client) => {
          hasBegun = true;
          return work(connected);
        };
        return outlastOutage(
          run,
          scope.node,
          () => attempt(run, begin),
          (error) => {
            if (!this.isOutage(error)) return false;
            onOutage?.();
            return true;
          },
        ).catch((error: unknown) => rethrowWithEffect(error, hasBegun));
      },
    };
  }

  /** Whether trying again can help. By default it can, unless the error is a `DataError`. */
  isOutage(error: unknown): boolean {
    return !(error instanceof DataError);
  }

  protected abstract connect(configuration: Configuration, life: ClientLife): Client | Promise<Client>;

  protected abstract close(client: Client): unknown;

  private join(configuration: Configuration, scope: ConnectionScope): string {
    const key = JSON.stringify([configuration, scope.resolvePath('.')]);
    const shared = this.shared.get(key) ?? { users: 0 };
    shared.users++;
    this.shared.set(key, shared);
    return key;
  }

  private async leave(key: string): Promise<void> {
    const shared = this.shared.get(key)!;
    if (--shared.users > 0) return;
    this.shared.delete(key);
    await shared.current?.end(new Error('The connection was closed'));
  }

  private open(
    shared: Shared<Client>,
    configuration: Configuration,
    scope: ConnectionScope,
  ): NonNullable<Shared<Client>['current']> {
    const over = new AbortController();
    setMaxListeners(0, over.signal);
    const end = async (reason: Error): Promise<void> => {
      if (over.signal.aborted) return;
      shared.current = undefined;
      over.abort(reason);
      await client.then((connected) => this.close(connected)).catch(ignore);
    };
    const life: ClientLife = {
      signal: over.signal,
      lost: (reason) => void end(reason),
      resolvePath: (path) => scope.resolvePath(path),
    };
    const client = Promise.resolve().then(() => this.connect(configuration, life));
    client.catch(end);
    return { client, end };
  }
}
