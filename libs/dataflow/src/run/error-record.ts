import { hash } from 'node:crypto';
import { codeOf, messageOf } from '@dataflow-host/common';
import {
  DataPipelineException,
  type Json,
  JsonNumber,
  JsonObject,
  type RejectedRecord,
} from '@dataflow-host/pipeline';
import type { PipelineDefinition } from '../definition/dataflow-definition';
import { secrets } from '../monitoring/secrets';

/** A whole run that failed, as one rejected record. */
export function rejectionOfRun(input: Json, failure: unknown): RejectedRecord {
  if (failure instanceof DataPipelineException) {
    return { record: input, code: failure.code, message: failure.reason, node: failure.node };
  }
  const code = codeOf(failure);
  return { record: input, code: typeof code === 'string' ? code : 'RUN_FAILED', message: messageOf(failure) };
}

/**
 * `{record, error}` for each rejection. `runKey` is the same when the run's input is delivered again.
 * @param first How many rejections of the run came before these.
 */
export function errorRecords(
  pipeline: PipelineDefinition,
  rejections: readonly RejectedRecord[],
  businessKeys: readonly (string | undefined)[],
  runKey: string,
  first: number,
  attempt = 1,
): JsonObject[] {
  const time = new Date().toISOString();
  const { pipelineRtId } = pipeline.address;
  return rejections.map(({ record, code, message, node, file, line, identity }, position) => {
    const text = `${pipelineRtId}\n${node?.id}\n${identity ?? `${runKey}\n${first + position}`}`;
    const id = hash('sha256', text).slice(0, 32);
    const error = JsonObject.of({
      id,
      code,
      message: secrets.mask(message),
      pipeline: pipeline.name,
      pipelineRtId,
      businessKey: businessKeys[position],
      node: node?.type ?? null,
      description: node?.description ?? null,
      time,
      attempts: attempt > 1 ? JsonNumber.integer(attempt) : undefined,
      file,
      line: line === undefined ? undefined : JsonNumber.integer(line),
    });
    return JsonObject.of({ record, error });
  });
}
