import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { OpenLink } from './group-link';
import type { Replica } from './group-messages';
import { type GroupOptions, ReplicaGroup, type Topics } from './replica-group';

/** The way to the other processes on the same broker. Without a broker, each group has this process alone. */
export class Replicas {
  readonly self: Replica = {
    id: randomUUID(),
    name: `${hostname()}:${process.pid}`,
    startedAt: new Date(performance.timeOrigin).toISOString(),
  };

  constructor(private readonly openLink?: OpenLink) {}

  /** Join a group once in a process. `name` becomes part of names on the broker. */
  join<Handlers extends Topics<Handlers>>(
    name: string,
    options: GroupOptions<Handlers> = {},
  ): ReplicaGroup<Handlers> {
    return new ReplicaGroup(name.toLowerCase(), this.self, options, this.openLink);
  }
}
