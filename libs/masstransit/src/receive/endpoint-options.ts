import type { Destination } from '../send/destination';
import type { Topology } from '../wire/topology';
import type { ConsumeContext } from './consume-context';

/** The message is acknowledged when the promise resolves, and moved to `_error` when it rejects. */
export type MessageHandler = (context: ConsumeContext) => Promise<unknown>;

export interface EndpointOptions {
  readonly queue: string;
  /** By message type. A message of any other type is moved to `_skipped`. */
  readonly handlers: Readonly<Record<string, MessageHandler>>;
  /** How many messages are handled at once. Fewer are taken while they are large. */
  readonly prefetch: number;
  /** The prefetch while messages are settled so fast that even this many wait less than a second. */
  readonly fastPrefetch?: number;
  /** The queue goes with its last consumer. While another service owns it exclusively, this one stands by. */
  readonly temporary?: boolean;
  /** What else feeds the endpoint. */
  readonly topology?: Topology;
  /** The name before `_error` and `_skipped`, if not the queue's. */
  readonly setAsideAs?: string;
  /** Takes secrets out of a body before it is set aside or quoted in a fault. */
  readonly redact?: (content: Buffer) => Buffer;
  /** Where the `Fault<T>` goes for a message that names no address for it. */
  readonly faultsTo?: (faultType: string) => Destination;
}
