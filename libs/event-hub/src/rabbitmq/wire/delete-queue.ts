import { codeOf, pause } from '@dataflow-host/common';
import {
  type Bus,
  CLASSIC,
  declare,
  durableEndpoint,
  inspectQueue,
  ReplyCode,
  type Topology,
} from '@dataflow-host/masstransit';

const BETWEEN_CHECKS_MS = 250;

type Deletion = 'deleted' | 'missing' | { keptBecause: string };

export const holding = (count: number): Deletion => ({ keptBecause: `it holds ${count} message(s)` });

/** Deletes a queue and its exchange, unless it has messages or consumers. */
export async function deleteIfIdle(bus: Bus, queue: string, temporary = false): Promise<Deletion> {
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

async function obstacleTo(bus: Bus, queue: string): Promise<Deletion | undefined> {
  const found = await inspectQueue(bus.receiving, queue);
  if (!found) return 'missing';
  if (found.messageCount > 0) return holding(found.messageCount);
  if (found.consumerCount > 0) return { keptBecause: `it has ${found.consumerCount} consumer(s)` };
  return undefined;
}

/** The exchange goes first: a sender then gets an error and declares both again, instead of losing its message. */
async function deleteEndpoint(bus: Bus, queue: string): Promise<Deletion> {
  // Asking a quorum queue to go only if it is empty would close the whole connection.
  const conditions = (await isClassic(bus, queue)) ? { ifEmpty: true, ifUnused: true } : {};
  // A message that someone is looking at is not counted, so the second check keeps its distance from the first.
  await pause(BETWEEN_CHECKS_MS);
  let outcome: Deletion | undefined;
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
    if (outcome !== 'deleted') await bus.receiving.use(({ raw }) => declare(raw, routesTo(queue)));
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

/** Without the queue itself, whose arguments only its owner knows. */
function routesTo(queue: string): Topology {
  return { ...durableEndpoint(queue), queues: [] };
}
