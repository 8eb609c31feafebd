import type { PipelineAddress } from './messages';
import type {
  CommandHandler,
  EventHandler,
  EventOptions,
  ExecuteHandler,
  ExecuteOptions,
  SubscribeOptions,
  Subscription,
  TickOptions,
  Transport,
} from './transport';

/** All that a trigger sees of the transport: the messages for its own pipeline. */
export interface Inbox {
  /** See `Transport.confirmsWhenHandled`. */
  readonly confirmsWhenHandled: boolean;
  onEvent(handler: EventHandler, options: SubscribeOptions): Subscription;
  onCommand(handler: CommandHandler, options: SubscribeOptions): Subscription;
  onExecute(handler: ExecuteHandler, options: ExecuteOptions): Subscription;
  onTick(handler: () => Promise<void>, options: TickOptions): Subscription;
}

export function inboxOf(
  transport: Transport,
  pipeline: PipelineAddress,
  events?: Omit<EventOptions, 'concurrency'>,
): Inbox {
  return {
    confirmsWhenHandled: transport.confirmsWhenHandled,
    onEvent: (handler, options) =>
      transport.onEvent(pipeline, handler, { ...events, concurrency: options.concurrency }),
    onCommand: (handler, options) => transport.onCommand(pipeline, handler, options),
    onExecute: (handler, options) => transport.onExecute(pipeline, handler, options),
    onTick: (handler, options) => transport.onTick(pipeline, handler, options),
  };
}
