import { type Static, Type } from '@sinclair/typebox';
import {
  amount,
  flag,
  listOf,
  NodeName,
  object,
  oneOf,
  optional,
  RecordCounts,
  text,
  time,
  whole,
} from './common.schema';

export const PipelineState = oneOf(
  ['starting', 'running', 'standing-by', 'outage', 'paused', 'stopping', 'failed'],
  'outage: a source or a destination is down and is tried again. standing-by: another replica has the work',
);
export type PipelineState = Static<typeof PipelineState>;

export const Latency = object(
  { samples: whole(), meanMs: amount(), p50Ms: amount(), p99Ms: amount() },
  { $id: 'Latency', description: 'Since the start. The percentiles are estimates from a histogram' },
);
export type Latency = Static<typeof Latency>;

export const NodeView = Type.Recursive(
  (Node) =>
    object({
      ...NodeName.properties,
      counts: RecordCounts,
      latency: optional(Latency),
      outage: optional(text("Why the node's source or destination cannot be reached, while that is so")),
      children: Type.Array(Node),
    }),
  { $id: 'NodeView', description: 'Most triggers count nothing. Latencies come from a sample of the runs' },
);
export type NodeView = Static<typeof NodeView>;

export const NodeTree = object({ triggers: listOf(NodeView), nodes: listOf(NodeView) }, { $id: 'NodeTree' });
export type NodeTree = Static<typeof NodeTree>;

export const Activity = object(
  {
    state: PipelineState,
    reason: optional(text()),
    records: RecordCounts,
    runs: object({
      succeeded: whole(),
      failed: whole(),
      unfinished: whole('In hand: under way, or waiting in the process for their turn'),
    }),
    heldRecords: optional(
      whole('The records of the unfinished runs. A run that has not begun counts as one'),
    ),
    waiting: optional(
      object(
        { redelivering: whole(), heldBack: whole() },
        {
          description: 'With orderBy on a broker: events that wait for their next attempt, and behind those',
        },
      ),
    ),
    lastRunAt: optional(time('When a run last began')),
    oldestRunSeconds: optional(amount('The age of the oldest unfinished run')),
    latency: optional(Latency),
  },
  { $id: 'Activity' },
);
export type Activity = Static<typeof Activity>;

export const Share = object(
  { replica: text("A replica's id"), ...Activity.properties },
  { $id: 'Share', description: "One replica's part in a pipeline, since that replica started" },
);
export type Share = Static<typeof Share>;

export const ReplicaFigures = object(
  { ...Activity.properties, ...NodeTree.properties },
  { $id: 'ReplicaFigures', description: 'Of the replica that answers, if the pipeline runs there' },
);
export type ReplicaFigures = Static<typeof ReplicaFigures>;

export const BrokerFigures = object(
  {
    consumers: whole(),
    backlog: whole('Events that wait in a queue'),
    redelivery: optional(whole('Messages that failed and wait for their next attempt')),
    setAside: whole(),
  },
  { $id: 'BrokerFigures', description: 'Across all replicas. Absent while they cannot be had' },
);
export type BrokerFigures = Static<typeof BrokerFigures>;

export const PipelineView = object(
  {
    id: text('Unique in the host, and safe in a URL'),
    rtId: text(),
    name: text(),
    placement: oneOf(['here', 'elsewhere', 'disabled'], 'As the replica that answers has it'),
    answersCalls: flag('Callers wait for it, over HTTP or by command, so a pause makes their work fail'),
    total: optional(Activity),
    shares: listOf(
      Share,
      'One for each replica that runs the pipeline. total has their sum, and the worst state',
    ),
    replica: optional(ReplicaFigures),
    broker: optional(BrokerFigures),
  },
  { $id: 'PipelineView' },
);
export type PipelineView = Static<typeof PipelineView>;
