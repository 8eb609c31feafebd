import { codeOf, pause } from '@dataflow-host/common';
import {
  type Bus,
  CLASSIC,
  declare,
  durableEndpoint,
  inspectQueue,
  journalQueueOf,
  ReplyCode,
} from '@dataflow-host/masstransit';
import type { RetireReport } from '../../contract/transport';
import { deadLetterQueuesOf } from '../set-aside/broker-set-aside.store';
import { passOn } from '../topic-events/pass-on';
import type { Routes } from '../wire/routes';

const BETWEEN_CHECKS_MS = 250;

/** Undoes what hosting a pipeline left on the broker, except where messages would be lost. */
export async function retire(bus: Bus, routes: Routes): Promise<RetireReport> {
  const { names } = routes;
  // Only a host consumes that queue. It would bind again, and miss what was published meanwhile.
  if ((await inspectQueue(bus.receiving, names.replay))?.consumerCount)
    throw new Error('A host still runs the pipeline. Stop it there first.');
  const events = await inspectQueue(bus.receiving, names.events);
  await bus.receiving.use(async ({ raw }) => {
    if (events) await raw.unbindQueue(names.events, names.topic, names.routingKey);
    await raw.deleteExchange(names.boundMarker);
  });
  const { count: passedOn = 0, left = 0 } = events?.consumerCount === 0 ? await passOn(bus, routes) : {};

  const temporary = [names.commands, names.execute, names.olderExecute];
  const consumed = [names.events, names.ticks, names.replay, ...temporary];
  const deleted: string[] = [];
  const kept: { queue: string; reason: string }[] = [];
  for (const queue of [
    ...consumed,
    ...consumed.map(journalQueueOf),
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

type Outcome = 'deleted' | 'missing' | { keptBecause: string };

const holding = (count: number): Outcome => ({ keptBecause: `it holds ${count} message(s)` });

async function deleteIfIdle(bus: Bus, queue: string, temporary: boolean): Promise<Outcome> {
  try {
    const obstacle = await obstacleTo(bus, queue);
    if (obstacle) return obstacle;
    if (!temporary) return await deleteEndpoint(bus, queue);
    await bus.receiving.use(({ raw }) => raw.deleteQueue(queue, { ifEmpty: true, ifUnused: true }));
    return 'deleted';
  } catch (error) {
    if (codeOf(error) === ReplyCode.locked) return { keptBecause: 'another service owns it' };
    if (codeOf(error) === ReplyCode.preconditionFailed) return { keptBecause: 'it came into use meanwhile' };
    throw error;
  }
}

async function obstacleTo(bus: Bus, queue: string): Promise<Outcome | undefined> {
  const found = await inspectQueue(bus.receiving, queue);
  if (!found) return 'missing';
  if (found.messageCount > 0) return holding(found.messageCount);
  if (found.consumerCount > 0) return { keptBecause: `it has ${found.consumerCount} consumer(s)` };
  return undefined;
}

/** The exchange goes first: a sender then gets an error and declares both again, instead of losing its message. */
async function deleteEndpoint(bus: Bus, queue: string): Promise<Outcome> {
  // Asking a quorum queue to go only if it is empty would close the whole connection.
  const conditions = (await isClassic(bus, queue)) ? { ifEmpty: true, ifUnused: true } : {};
  // A message that someone is looking at is not counted, so the second check keeps its distance from the first.
  await pause(BETWEEN_CHECKS_MS);
  let outcome: Outcome | undefined;
  try {
    await bus.receiving.use(({ raw }) => raw.deleteExchange(queue));
    outcome = await obstacleTo(bus, queue);
    if (outcome) return outcome;
    await bus.receiving.use(async ({ raw }) => {
      await raw.deleteQueue(queue, conditions);
      await raw.deleteExchange(queue);
    });
    return (outcome = 'deleted');
  } finally {
    if (outcome !== 'deleted') await bus.receiving.use(({ raw }) => declare(raw, durableEndpoint(queue)));
  }
}

function isClassic(bus: Bus, queue: string): Promise<boolean> {
  return bus.receiving
    .use(({ raw }) => raw.assertQueue(queue, { durable: true, arguments: CLASSIC }))
    .then(
      () => true,
      () => false,
    );
}
