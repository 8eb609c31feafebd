import { messageOf } from '@dataflow-host/common';
import { DEFAULT_SETTINGS } from '@dataflow-host/dataflow';
import { type Json, Run } from '@dataflow-host/pipeline';
import { abbreviate } from '../text/json-changes';
import { printable } from '../text/wording';
import { compareErrorRecords, compareJson, compareMessages, compareRequests, trimmedTo } from './compare';
import { StandIns } from './stand-ins';
import type { Expectation } from './test-file';
import type { LoadedTest } from './test-loader';

type Outcome = { readonly output: Json } | { readonly failure: unknown };

/** Runs one test as a dry run among stand-ins, and returns what is wrong. */
export async function runTest({ test, input, pipeline, dataflow }: LoadedTest): Promise<string[]> {
  const { expect } = test;
  const outside = new StandIns(test, dataflow);
  const run = new Run({ outside, isDryRun: true, timeoutMs: DEFAULT_SETTINGS.runTimeoutSeconds * 1000 });
  const outcome = await pipeline.execute(input, run).then(
    (output): Outcome => ({ output }),
    (failure: unknown): Outcome => ({ failure }),
  );

  // What follows from these two would only hide them.
  if (outside.missingStubs.length > 0) return outside.missingStubs.map(printable);
  if ('failure' in outcome && expect.error === undefined) return [printable(messageOf(outcome.failure))];

  const nameOf = (target: string): string => outside.nameOf(target);
  return [
    ...compareOutcome(expect, outcome),
    ...compareErrorRecords(expect.errorRecords ?? [], run.records.rejected),
    ...compareMessages('event', expect.events, outside.events, nameOf),
    ...compareMessages('call', expect.calls, outside.calls, nameOf),
    ...compareRequests(expect.requests, outside.requests),
    ...outside.unusedStubs,
  ];
}

function compareOutcome({ output, outputContains, error }: Expectation, outcome: Outcome): string[] {
  if ('failure' in outcome) {
    const { code } = outcome.failure as { code?: string };
    const message = messageOf(outcome.failure);
    if (code === error || message.includes(error!)) return [];
    return [printable(`error: expected '${error}', but got ${code ? `${code}: ` : ''}${message}`)];
  }
  if (error !== undefined)
    return [
      `error: expected '${printable(error)}', but the run succeeded with ${abbreviate(outcome.output)}`,
    ];
  return [
    ...compareJson('output', output, outcome.output),
    ...compareJson('output', outputContains, trimmedTo(outputContains, outcome.output)),
  ];
}
