import type { Static } from '@sinclair/typebox';
import {
  amount,
  listOf,
  object,
  oneOf,
  optional,
  RecordCounts,
  Rejection,
  text,
  time,
  whole,
} from './common.schema';

export const RunView = object(
  {
    id: text(),
    replica: optional(text("A replica's id")),
    startedAt: time(),
    durationMs: amount(),
    outcome: oneOf(['succeeded', 'failed', 'unfinished']),
    records: RecordCounts,
    businessKey: optional(text()),
    traceId: optional(text()),
    error: optional(text()),
  },
  { $id: 'RunView' },
);
export type RunView = Static<typeof RunView>;

export const ErrorView = object(
  {
    sequence: whole('Counts up within the pipeline and the replica'),
    replica: optional(text("A replica's id")),
    time: time(),
    runId: text(),
    businessKey: optional(text()),
    ...Rejection.properties,
    file: optional(text()),
    line: optional(whole()),
    fate: oneOf(['error-pipeline', 'set-aside', 'redelivery', 'caller'], 'Where the record went'),
  },
  { $id: 'ErrorView', description: 'A record that a node rejected, or the input of a run that failed' },
);
export type ErrorView = Static<typeof ErrorView>;

export const SearchResult = object(
  {
    runs: listOf(object({ pipeline: text("A pipeline's id"), ...RunView.properties }), 'Oldest first'),
    omittedRuns: whole('Older matches that were left out to bound the answer'),
    since: optional(time('How far back the history of every replica reaches')),
    unanswered: listOf(text(), 'The ids of replicas that did not answer'),
  },
  { $id: 'SearchResult' },
);
export type SearchResult = Static<typeof SearchResult>;
