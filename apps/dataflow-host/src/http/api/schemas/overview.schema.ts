import type { Static } from '@sinclair/typebox';
import { amount, listOf, object, oneOf, optional, text, time, whole } from './common.schema';
import { PipelineView } from './pipeline.schema';

export const HostView = object(
  {
    version: text(),
    replica: text('The name of the machine or pod'),
    startedAt: time(),
    time: time('When the figures were read'),
    whyNotReady: optional(text()),
    broker: object({
      kind: oneOf(['rabbitmq', 'in-process']),
      state: oneOf(['connected', 'connecting', 'blocked', 'closed']),
      reason: optional(text()),
    }),
  },
  { $id: 'HostView', description: 'The replica that answers' },
);
export type HostView = Static<typeof HostView>;

export const ReplicaView = object(
  {
    id: text('New with each start of a process'),
    name: text('The name of the machine or pod'),
    version: text(),
    startedAt: time('Its counters start from zero then'),
    time: time(
      'When it read its figures, by its own clock. Rates come from the difference between two readings',
    ),
    state: oneOf(
      ['ready', 'not-ready', 'silent'],
      'A silent replica has stopped reporting, and its figures are old',
    ),
    reason: optional(text()),
    outbox: optional(
      object({
        messages: whole(),
        bytes: whole(),
        maxBytes: whole(),
        oldestSeconds: optional(amount()),
        problem: optional(text('Why its messages do not move on')),
      }),
    ),
  },
  { $id: 'ReplicaView' },
);
export type ReplicaView = Static<typeof ReplicaView>;

export const ProblemView = object(
  {
    replica: text("A replica's id"),
    pipeline: optional(text("A pipeline's id")),
    message: text(),
  },
  {
    $id: 'ProblemView',
    description:
      "What needs a person, and shows in no pipeline's state: a refused reload, a file that cannot be read",
  },
);
export type ProblemView = Static<typeof ProblemView>;

export const EdgeView = object(
  { kind: oneOf(['event', 'broadcast', 'command', 'error']), from: text("A pipeline's id"), to: text() },
  {
    $id: 'EdgeView',
    description: 'Sends are known only of pipelines that run here. No edge is listed twice',
  },
);
export type EdgeView = Static<typeof EdgeView>;

export const DataflowView = object(
  { tenantId: text(), rtId: text(), name: text(), pipelines: listOf(PipelineView), edges: listOf(EdgeView) },
  { $id: 'DataflowView' },
);
export type DataflowView = Static<typeof DataflowView>;

export const Overview = object(
  {
    host: HostView,
    replicas: listOf(ReplicaView),
    problems: listOf(ProblemView),
    dataflows: listOf(DataflowView),
  },
  { $id: 'Overview' },
);
export type Overview = Static<typeof Overview>;
