import { type Static, Type } from '@sinclair/typebox';
import {
  amount,
  DocumentText,
  listOf,
  NodeName,
  object,
  optional,
  RecordCounts,
  Rejection,
  text,
  whole,
} from './common.schema';

export const TrialRequest = Type.Object(
  { input: text() },
  { $id: 'TrialRequest', description: 'Send the document as JSON text, such as {"input": "{}"}' },
);
export type TrialRequest = Static<typeof TrialRequest>;

export const TrialStep = object(
  {
    node: NodeName,
    before: optional(DocumentText),
    document: DocumentText,
    durationMs: amount(),
    error: optional(text()),
  },
  {
    $id: 'TrialStep',
    description: 'The document after a node. before is absent if it is the document of the previous step',
  },
);
export type TrialStep = Static<typeof TrialStep>;

export const TrialResult = object(
  {
    steps: listOf(
      TrialStep,
      'In the order in which the nodes ended: inner ones, once per round, before their parent',
    ),
    omittedSteps: whole('Steps of inner nodes that were left out to bound the answer'),
    output: optional(DocumentText),
    error: optional(text('Why the run failed. There is no output then')),
    failedStep: optional(whole('The index of the step that failed the run')),
    records: RecordCounts,
    rejected: listOf(Rejection),
    omittedRejections: whole(),
    discarded: listOf(object({ node: NodeName, count: whole() })),
    notMade: listOf(
      object({ node: NodeName, count: whole(), first: DocumentText }),
      'The sends, calls and writes that a real run would have made, by node. It may fail at any of them',
    ),
    durationMs: amount(),
  },
  { $id: 'TrialResult' },
);
export type TrialResult = Static<typeof TrialResult>;
