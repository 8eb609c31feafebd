import type { ServerResponse } from 'node:http';
import { HandBackError } from '@dataflow-host/common';
import { type CallerAnswer, describeFailure } from '@dataflow-host/dataflow';
import { DataPipelineException, stringifyJson } from '@dataflow-host/pipeline';
import { HttpError } from '../http/http-error';
import { answerJson, HttpRefusal, SAFETY_HEADERS } from './http-refusal';

const STATUSES_WITHOUT_BODY = [204, 205, 304];
const NOT_VALID = ['REQUIRED_FIELD_MISSING', 'RULE_VIOLATED', 'NO_RECORDS'];

export function sendAnswer(response: ServerResponse, { status, headers, body }: CallerAnswer): void {
  const type = headers?.['content-type'];
  if (body === undefined || STATUSES_WITHOUT_BODY.includes(status))
    response.writeHead(status, { ...SAFETY_HEADERS, ...headers }).end();
  else if (typeof body === 'string' && type && !/[/+]json\b/i.test(type))
    answerJson(response, status, body, { ...headers, 'content-type': withCharset(type) });
  else answerJson(response, status, stringifyJson(body), headers);
}

function withCharset(type: string): string {
  return /charset=/i.test(type) ? type : `${type}; charset=utf-8`;
}

/** What a caller is told of a run that has failed. */
export function refusalFor(error: unknown): HttpRefusal {
  if (error instanceof HttpRefusal) return error;
  const failure = error instanceof DataPipelineException ? error : undefined;
  if (failure?.node.type === 'Validate@1' && NOT_VALID.includes(failure.code))
    return new HttpRefusal(400, describeFailure(failure.reason));
  const cause = failure?.cause ?? error;
  if (error instanceof HandBackError || failure?.code === 'REPOSITORY_UNAVAILABLE') return comeBack(error, 0);
  if (cause instanceof HttpError && cause.kind === 'outage') return comeBack(error, cause.retryAfterMs);
  return new HttpRefusal(500, describeFailure(error));
}

function comeBack(error: unknown, afterMs: number): HttpRefusal {
  return new HttpRefusal(503, describeFailure(error), { 'retry-after': `${Math.ceil(afterMs / 1000) || 1}` });
}
