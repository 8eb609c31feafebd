import { type Bus, delayQueueOf, inspectQueue, journalQueueOf } from '@dataflow-host/masstransit';
import type { EventPolicy, RetireReport } from '../../contract/transport';
import { deadLetterQueuesOf } from '../set-aside/broker-set-aside.store';
import { passOn } from '../topic-events/pass-on';
import { deleteIfIdle, holding } from '../wire/delete-queue';
import { partitionsOf } from '../wire/names';
import type { Routes } from '../wire/routes';

/** Undoes what hosting a pipeline left on the broker, except where messages would be lost. */
export async function retire(bus: Bus, routes: Routes, policy: EventPolicy = {}): Promise<RetireReport> {
  const { names } = routes;
  // Only a host consumes that queue. It would bind again, and miss what was published meanwhile.
  if ((await inspectQueue(bus.receiving, names.replay))?.consumerCount)
    throw new Error('A host still runs the pipeline. Stop it there first.');
  const delays = [...new Set(policy.redelivery)].map((delayMs) => delayQueueOf(names.events, delayMs));
  const ordered = partitionsOf(names, policy.ordering?.partitions ?? 0).flatMap(({ queue, waitingQueue }) =>
    queue === names.events ? [waitingQueue] : [queue, waitingQueue],
  );
  // No other consumer knows these queues.
  for (const queue of [...delays, ...ordered]) {
    const waiting = (await inspectQueue(bus.receiving, queue))?.messageCount;
    if (waiting)
      throw new Error(
        `${waiting} event(s) still wait in ${queue}. Let a host run the pipeline until they are done.`,
      );
  }
  const events = await inspectQueue(bus.receiving, names.events);
  await bus.receiving.use(async ({ raw }) => {
    if (events) await raw.unbindQueue(names.events, names.topic, names.routingKey);
    await raw.deleteExchange(names.boundMarker);
    await raw.deleteExchange(names.orderedMarker);
  });
  const { count: passedOn = 0, left = 0 } = events?.consumerCount === 0 ? await passOn(bus, routes) : {};

  const temporary = [names.commands, names.execute, names.olderExecute];
  const consumed = [names.events, names.ticks, names.replay, ...temporary];
  const deleted: string[] = [];
  const kept: { queue: string; reason: string }[] = [];
  for (const queue of [
    ...consumed,
    ...delays,
    ...ordered,
    ...[...consumed, ...ordered].map(journalQueueOf),
    ...deadLetterQueuesOf(names).map((source) => source.queue),
  ]) {
    const outcome =
      queue === names.events && left > 0
        ? holding(left)
        : await deleteIfIdle(bus, queue, temporary.includes(queue));
    if (outcome === 'deleted') deleted.push(queue);
    else if (outcome !== 'missing') kept.push({ queue, reason: outcome.keptBecause });
  }
  return { passedOn, deleted, kept };
}
