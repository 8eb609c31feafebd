import { InFlight, messageOf } from '@dataflow-host/common';
import {
  AckBatcher,
  copyOf,
  Dispatcher,
  durableEndpoint,
  mergeTopologies,
  type OpenChannel,
  queueDestination,
  TransportError,
} from '@dataflow-host/masstransit';
import type { ConsumeMessage } from 'amqplib';
import type { Ordering } from '../../contract/transport';
import { REPLAY_HEADER } from '../wire/contracts';
import { partitionsOf } from '../wire/names';
import { KEY_HEADER, partitionOf, readKey } from './order-keys';
import type { OrderedPipeline } from './ordered-pipeline';
import { SoleConsumer, type Window } from './sole-consumer';

const ROUTED_AT_ONCE = 1024;

/** Moves events from the event queue to their partitions, in order. So a sender need not know of partitions. */
export class Router {
  readonly consumer: SoleConsumer;

  constructor(
    private readonly pipeline: OrderedPipeline,
    private readonly ordering: Ordering,
  ) {
    this.consumer = new SoleConsumer(pipeline.bus, ROUTED_AT_ONCE / 2);
  }

  run(held: AbortSignal, stopped: AbortSignal): Promise<void> {
    const { queue, topology = {} } = this.pipeline.endpoint;
    return this.consumer.run(held, stopped, {
      queues: [queue],
      topology: mergeTopologies(durableEndpoint(queue), topology),
      serve: (channel, window) => this.serve(channel, window, stopped),
    });
  }

  private async serve(channel: OpenChannel, window: Window, stopped: AbortSignal): Promise<void> {
    const { bus, routes, endpoint } = this.pipeline;
    const targets = partitionsOf(routes.names, this.ordering.partitions).map(({ queue }) =>
      queueDestination(queue),
    );
    const dispatcher = new Dispatcher({ bus, stopped }, endpoint);
    const acks = new AckBatcher(channel);
    const moves = new InFlight<Promise<void>, ConsumeMessage>();

    const move = async (message: ConsumeMessage) => {
      const key = readKey(bus, this.ordering, message);
      const { redelivered } = message.fields;
      const copy = copyOf(
        message,
        redelivered ? { [KEY_HEADER]: key, [REPLAY_HEADER]: undefined } : { [KEY_HEADER]: key },
      );
      try {
        await bus.publisher.send(targets[partitionOf(key, targets.length)]!, copy, channel);
      } catch (error) {
        // Any other error lies with the message, whose headers may leave no room for ours.
        const verdict =
          channel.aborted || error instanceof TransportError
            ? undefined
            : new TransportError('UNREADABLE', messageOf(error));
        const outcome =
          verdict &&
          (await dispatcher.dispatch({
            message,
            channel,
            verdict,
            isRepeated: redelivered,
            begin: () => true,
          }));
        if (outcome !== 'set-aside') return channel.close(error as Error);
      }
      moves.delete(message);
      window.release(message);
      acks.ack(message);
    };
    await window.consume(channel, endpoint.queue, (message) => {
      acks.unfinished.add(message);
      if (!stopped.aborted) moves.add(move(message), message);
    });
    await channel.until(stopped);
    await Promise.all(moves);
    acks.flush();
    await channel.flushAcks(endpoint.queue);
  }
}
