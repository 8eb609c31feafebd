import { LONGEST_TIMER_MS } from '@dataflow-host/common';
import type { Destination } from '../send/destination';
import type { Topology } from '../wire/topology';
import type { ConsumeContext } from './consume-context';

/** The message is acknowledged when the promise resolves, and moved to `_error` when it rejects. */
export type MessageHandler = (context: ConsumeContext) => Promise<unknown>;

/** What happens to a message whose handler fails, before it is moved to `_error`. */
export interface FailurePolicy {
  /** Milliseconds to wait before each further try in this process. The message keeps its place in the prefetch. */
  readonly retry?: readonly number[];
  /** Milliseconds after which the message comes back, each time that the retries are used up. It waits on the broker. */
  readonly redelivery?: readonly number[];
  /** Whether trying again can help. By default it can. */
  readonly isTransient?: (error: unknown) => boolean;
  /** How often a handler may hand a message back. One more time counts as a failure. */
  readonly maxHandBacks?: number;
}

/** The broker would refuse a wrong delay only when the first message fails. */
export function checkPolicy({ retry = [], redelivery = [] }: FailurePolicy): void {
  const isDelay = (ms: number) => Number.isInteger(ms) && ms >= 0 && ms <= LONGEST_TIMER_MS;
  for (const [name, delays] of Object.entries({ retry, redelivery })) {
    if (!Array.isArray(delays) || !delays.every(isDelay))
      throw new TypeError(
        `"${name}" must be a list of whole milliseconds, each at most ${LONGEST_TIMER_MS}, such as [1000, 5000]`,
      );
  }
}

export interface EndpointOptions extends FailurePolicy {
  readonly queue: string;
  /** By message type. A message of any other type is moved to `_skipped`. */
  readonly handlers: Readonly<Record<string, MessageHandler>>;
  /** How many messages are handled at once. Fewer are taken while they are large. */
  readonly prefetch: number;
  /** The prefetch while messages are settled so fast that even this many wait less than a second. */
  readonly fastPrefetch?: number;
  /**
   * For handlers that wait for their turn, and then call `context.begin()`. The broker's consumer timeout counts that
   * wait too, so after `longestMs` the messages go back to the queue, and only `concurrency` are taken at a time.
   */
  readonly turns?: { readonly concurrency: number; readonly longestMs: number };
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
