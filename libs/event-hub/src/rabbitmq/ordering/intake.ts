import { messageOf, pause } from '@dataflow-host/common';
import { inspectQueue, journalQueueOf } from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import { deleteIfIdle } from '../wire/delete-queue';
import { partitionsOf } from '../wire/names';
import { LeasedWork } from './leased-work';
import type { OrderedPipeline } from './ordered-pipeline';
import { Partition } from './partition';
import { Router } from './router';

export const INTAKE_LEASE = 'order';
const LOOK_EVERY_MS = 250;
const logger = new Logger('EventHub');

/**
 * The work of the one replica that consumes the event queue: it runs the only partition, or routes to several.
 *
 * The number of partitions in use is stored with its lease. When the configuration has another, the events in the old
 * partitions must run first. Until that can be done without a long wait, the old number stays in use.
 */
export class Intake {
  /** Whoever consumes the event queue now. */
  current?: Partition | Router;
  /** Those of an earlier number, while they are worked off. */
  oldPartitions: readonly Partition[] = [];

  constructor(private readonly pipeline: OrderedPipeline) {}

  async run(held: AbortSignal, stopped: AbortSignal): Promise<void> {
    const { bus, ordering, routes } = this.pipeline;
    const { orderedMarker, events } = routes.names;
    const until = AbortSignal.any([held, stopped]);
    const state = this.pipeline.state(INTAKE_LEASE);
    const wanted = ordering?.partitions ?? 0;
    const inUse = Number((await state.read()) ?? 0);
    if (inUse > 0 && inUse !== wanted) {
      const change = wanted > 0 ? `changes from ${inUse} to ${wanted} partitions` : 'is no longer ordered';
      logger.log(`${events} ${change}, once the events in the old partitions have run`);
      await this.workOff(inUse, held, until);
      if (until.aborted) return;
      logger.log(`The old partitions of ${events} are empty`);
    }
    if (wanted > 0) await bus.receiving.use(({ raw }) => raw.assertExchange(orderedMarker, 'fanout'));
    if (inUse !== wanted) await state.write(String(wanted));
    if (wanted > 0) await this.consume(this.consumerFor(wanted), held, stopped);
    else await bus.receiving.use(({ raw }) => raw.deleteExchange(orderedMarker));
  }

  private consumerFor(partitions: number): Partition | Router | undefined {
    const { pipeline } = this;
    const { ordering, routes } = pipeline;
    // Without `orderBy`, an ordinary endpoint has the event queue.
    if (!ordering) return undefined;
    if (partitions === 1) return new Partition(pipeline, partitionsOf(routes.names, 1)[0]!);
    return new Router(pipeline, { keyOf: (value) => ordering.keyOf(value), partitions });
  }

  private async consume(consumer: Partition | Router | undefined, held: AbortSignal, stopped: AbortSignal) {
    this.current = consumer;
    await consumer?.run(held, stopped);
    this.current = undefined;
  }

  private async consumeUntil(
    isDone: () => boolean,
    consumer: Partition | Router | undefined,
    held: AbortSignal,
    until: AbortSignal,
  ): Promise<void> {
    if (isDone()) return;
    const done = new AbortController();
    const consuming = this.consume(consumer, held, AbortSignal.any([until, done.signal]));
    while (!until.aborted && !isDone()) await pause(LOOK_EVERY_MS, until);
    done.abort();
    await consuming;
  }

  private async workOff(count: number, held: AbortSignal, until: AbortSignal): Promise<void> {
    const { bus, routes } = this.pipeline;
    await (count === 1 ? this.workOffOne(held, until) : this.workOffSeveral(count, held, until));
    if (until.aborted) return;
    const queues = partitionsOf(routes.names, count).flatMap(({ queue, waitingQueue }) =>
      count === 1 ? [waitingQueue] : [queue, journalQueueOf(queue), waitingQueue],
    );
    await Promise.all(
      queues.map((queue) =>
        deleteIfIdle(bus, queue).catch((error) =>
          logger.warn(`The empty queue ${queue} stays: ${messageOf(error)}`),
        ),
      ),
    );
  }

  private async workOffOne(held: AbortSignal, until: AbortSignal): Promise<void> {
    const { pipeline } = this;
    const names = partitionsOf(pipeline.routes.names, 1)[0]!;
    const isEmpty = async () => {
      const found = await inspectQueue(pipeline.bus.receiving, names.waitingQueue);
      return !found || found.messageCount + found.consumerCount === 0;
    };
    const withNew = new Partition(pipeline, names);
    const storedOnly = new Partition(pipeline, names, false);
    const wouldStall = () => pipeline.ordering !== undefined && storedOnly.isLoaded && !storedOnly.isFlowing;
    while (!until.aborted && !(await isEmpty())) {
      if (pipeline.ordering) await this.consumeUntil(() => withNew.isFlowing, withNew, held, until);
      await this.consumeUntil(() => storedOnly.isIdle || wouldStall(), storedOnly, held, until);
      await pause(LOOK_EVERY_MS, until);
    }
  }

  private async workOffSeveral(count: number, held: AbortSignal, until: AbortSignal): Promise<void> {
    const { pipeline } = this;
    const partitions = partitionsOf(pipeline.routes.names, count).map(
      (names) => new Partition(pipeline, names),
    );
    const claims = partitions.map(
      (each) => new LeasedWork(pipeline, each.names.name, (...signals) => each.run(...signals)),
    );
    this.oldPartitions = partitions;
    const areFlowing = () => partitions.every(({ isFlowing }) => isFlowing);
    try {
      // An event on its way from the broker is counted nowhere, so one look is not enough.
      for (let emptyLooks = 0; emptyLooks < 3 && !until.aborted;) {
        await this.consumeUntil(areFlowing, this.consumerFor(count), held, until);
        const areEmpty = await Promise.all(partitions.map((partition) => partition.isEmpty()));
        emptyLooks = areEmpty.every(Boolean) ? emptyLooks + 1 : 0;
        await pause(LOOK_EVERY_MS, until);
      }
    } finally {
      await Promise.all(claims.map((claim) => claim.close()));
      this.oldPartitions = [];
    }
  }
}
