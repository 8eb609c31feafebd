import { messageOf } from '@dataflow-host/common';
import { answerOf, type CallerAnswer, DEFAULT_SETTINGS, orderKeyOf } from '@dataflow-host/dataflow';
import { refusalFor, withoutRequest } from '@dataflow-host/nodes';
import {
  type CompiledPipeline,
  fromPlain,
  isTransient,
  type Json,
  JsonObject,
  Run,
} from '@dataflow-host/pipeline';
import { abbreviate } from '../text/json-changes';
import { printable } from '../text/wording';
import {
  compareChanges,
  compareErrorRecords,
  compareJson,
  compareMessages,
  compareNodes,
  compareRequests,
  compareResponse,
  trimmedTo,
} from './compare';
import { compareSchedule } from './compare-schedule';
import { StandIns } from './stand-ins';
import type { Expectation } from './test-file';
import type { LoadedTest } from './test-loader';

type Outcome = { readonly output: Json } | { readonly failure: unknown };

/** Runs one test as a dry run among stand-ins, and returns what is wrong. */
export async function runTest({ test, input, compile, dataflow, orderBy }: LoadedTest): Promise<string[]> {
  const { expect } = test;
  // Its own copy, so that no cache carries over from another test.
  const pipeline = compile();
  const outside = new StandIns(test, pipeline, dataflow);
  const run = new Run({ outside, isDryRun: true, timeoutMs: DEFAULT_SETTINGS.runTimeoutSeconds * 1000 });
  let orderKey: string | undefined;
  const execute = async (): Promise<Json> => {
    orderKey = orderBy && orderKeyOf(input, orderBy);
    return pipeline.execute(input, run);
  };
  const outcome = await execute().then(
    (output): Outcome => ({ output }),
    (failure: unknown): Outcome => ({ failure }),
  );
  await pipeline.close();

  // What follows from these two would only hide them.
  if (outside.missingStubs.length > 0) return outside.missingStubs.map(printable);
  if ('failure' in outcome && !allowsFailure(expect)) return [printable(messageOf(outcome.failure))];

  const nameOf = (target: string): string => outside.nameOf(target);
  return [
    ...('failure' in outcome
      ? compareFailure(expect, outcome.failure, outside)
      : compareOutput(expect, outcome.output)),
    ...(expect.response ? compareResponse(expect.response, responseOf(outcome, run, pipeline, input)) : []),
    ...compareErrorRecords(expect.errorRecords ?? [], run.records.rejected),
    ...compareMessages('event', expect.events, outside.events, nameOf),
    ...compareMessages('call', expect.calls, outside.calls, nameOf),
    ...compareRequests(expect.requests, outside.requests),
    ...compareChanges(expect.changes, outside.repository.changes),
    ...compareNodes(expect.nodes ?? [], pipeline.allNodes, outside.visits),
    ...outside.keys.compare(expect.keys ?? []),
    ...compareJson('orderKey', expect.orderKey, orderKey),
    ...compareSchedule(expect.schedule, pipeline),
    ...outside.unusedStubs,
  ];
}

function allowsFailure({ error, errorKind, response, output, outputContains }: Expectation): boolean {
  const expectsOutput = output !== undefined || outputContains !== undefined;
  return !expectsOutput && (error !== undefined || errorKind !== undefined || (response?.status ?? 0) >= 400);
}

function compareFailure(
  { error = '', errorKind }: Expectation,
  failure: unknown,
  outside: StandIns,
): string[] {
  const { code } = failure as { code?: string };
  const message = messageOf(failure);
  if (code !== error && !message.includes(error))
    return [printable(`error: expected '${error}', but got ${code ? `${code}: ` : ''}${message}`)];
  const kind = isTransient(failure) ? 'Transient' : 'Final';
  return compareJson('errorKind', errorKind, outside.isInOutage ? 'Outage' : kind);
}

function compareOutput({ output, outputContains, error, errorKind }: Expectation, actual: Json): string[] {
  const failure = error ?? errorKind;
  if (failure !== undefined)
    return [`error: expected '${printable(failure)}', but the run succeeded with ${abbreviate(actual)}`];
  return [
    ...compareJson('output', output, actual),
    ...compareJson('output', outputContains, trimmedTo(outputContains, actual)),
  ];
}

function responseOf(
  outcome: Outcome,
  run: Run,
  { triggers }: CompiledPipeline,
  input: Json,
): Omit<CallerAnswer, 'isDocument'> {
  if ('failure' in outcome) {
    const { statusCode, message, headers } = refusalFor(outcome.failure);
    return { status: statusCode, headers, body: fromPlain({ statusCode, message }) };
  }
  const answer = answerOf(run, outcome.output);
  const isTrimmed = answer.isDocument && triggers.some(({ node }) => node.type === 'FromHttpRequest@2');
  return isTrimmed && input instanceof JsonObject
    ? { ...answer, body: withoutRequest(outcome.output, input) }
    : answer;
}
