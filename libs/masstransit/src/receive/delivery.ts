import type { ConsumeMessage } from 'amqplib';
import type { Cancellation } from '../broker/open-channel';

/** One message on its way to a handler, with what its receiver knows about it. */
export interface Delivery {
  readonly message: ConsumeMessage;
  /** Ends with the channel on which the message can be acknowledged. */
  readonly channel: Cancellation;
  /** A handler may have had the message before. */
  readonly isRepeated: boolean;
  /** Aborts when the handler must stop, because another process may get the message. */
  readonly signal?: AbortSignal;
  /** The message fails for this reason, without being handled. */
  readonly verdict?: Error;
  /** Tells whether a handler that had to wait for its turn may still start. */
  begin(): boolean;
}

/**
 * A message that is `handled` or `set-aside` can be acknowledged. One that is `postponed` must come back after its
 * next redelivery delay, and one that is `handed-back` as soon as possible.
 */
export type DeliveryOutcome = 'handled' | 'set-aside' | 'postponed' | 'handed-back';
