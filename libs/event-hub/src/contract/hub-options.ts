export interface BrokerOptions {
  /** Tried in turn. */
  readonly urls: readonly string[];
  /** PEM text of a private certificate authority, for `amqps`. */
  readonly ca?: string;
  /** PEM text of a client certificate and of its key. */
  readonly cert?: string;
  readonly key?: string;
  /** Asked before a connection is made, for credentials that change while the host runs. Must not throw. */
  readonly renew?: () => Pick<BrokerOptions, 'urls' | 'ca' | 'cert' | 'key'>;
  readonly instancePrefix: string;
}

export interface HubOptions {
  /** Without a broker, pipelines talk within the process. */
  readonly broker?: BrokerOptions;
  /** With a broker: sends go through an outbox of this size in the state folder, and leases and trigger state are local. */
  readonly outboxBytes?: number;
  /** Holds what must outlive the process and is not on a broker. Made on first use. */
  readonly stateDir: string;
  readonly maxMessageBytes: number;
}
