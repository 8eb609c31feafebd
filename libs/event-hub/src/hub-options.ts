export interface BrokerOptions {
  /** Tried in turn. */
  readonly urls: readonly string[];
  /** PEM text of a private certificate authority, for `amqps`. */
  readonly ca?: string;
  readonly instancePrefix: string;
}

export interface HubOptions {
  /** Without a broker, pipelines talk within the process. */
  readonly broker?: BrokerOptions;
  /** Where the in-process hub keeps what must outlive the process. Made on first use. */
  readonly stateDir: string;
  readonly maxMessageBytes: number;
}
