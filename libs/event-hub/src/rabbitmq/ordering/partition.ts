import { durableEndpoint, inspectQueue, mergeTopologies, type OpenChannel } from '@dataflow-host/masstransit';
import type { PartitionNames } from '../wire/names';
import type { OrderedPipeline } from './ordered-pipeline';
import { PartitionSession } from './partition-session';
import { SoleConsumer } from './sole-consumer';

const SOON_MS = 10_000;

/** Runs the events of one partition, through every failure of the broker. */
export class Partition {
  readonly consumer: SoleConsumer;
  private session?: PartitionSession;

  constructor(
    private readonly pipeline: OrderedPipeline,
    readonly names: PartitionNames,
    /** Otherwise only the stored events are run. */
    private readonly takesNew = true,
  ) {
    this.consumer = new SoleConsumer(pipeline.bus, pipeline.concurrency);
  }

  get counts() {
    return this.session?.queues.counts ?? { backlog: 0, redelivering: 0, heldBack: 0 };
  }

  get isLoaded(): boolean {
    return this.session?.isLoaded === true;
  }

  /** This replica has the partition, and all its events will run soon. */
  get isFlowing(): boolean {
    return this.isLoaded && this.session!.queues.longestDelayMs < SOON_MS;
  }

  /** This replica has the partition, and has nothing in hand. */
  get isIdle(): boolean {
    return this.isLoaded && this.session!.queues.isEmpty;
  }

  async isEmpty(): Promise<boolean> {
    return (
      (await inspectQueue(this.pipeline.bus.receiving, this.names.queue))?.messageCount === 0 && this.isIdle
    );
  }

  /** Stops in good order when `stopped` aborts, and at once when `held` does. */
  run(held: AbortSignal, stopped: AbortSignal): Promise<void> {
    const { pipeline, names, takesNew } = this;
    const isEventQueue = names.queue === pipeline.routes.names.events;
    const queues = takesNew ? [names.queue, names.waitingQueue] : [names.waitingQueue];
    return this.consumer.run(held, stopped, {
      queues,
      topology: mergeTopologies(
        durableEndpoint(names.queue),
        durableEndpoint(names.waitingQueue),
        (isEventQueue && pipeline.endpoint.topology) || {},
      ),
      serve: async (channel: OpenChannel, window) => {
        this.session = new PartitionSession(
          pipeline,
          names,
          channel,
          await pipeline.bus.receiving.openNow(),
          window,
        );
        await this.session.serve(stopped, takesNew).finally(() => (this.session = undefined));
      },
    });
  }
}
