import type { Json, Run } from '@dataflow-host/pipeline';
import type { DataflowDefinition, PipelineDefinition } from '../definition/dataflow-definition';
import { secretsOfDataflow } from '../monitoring/find-secrets';
import { SecretTracker } from '../monitoring/secret-tracker';
import type { CallerAnswer } from '../trigger';

/** What a run that has succeeded answers to a caller from outside the host. */
export function answerOf({ response }: Run, output: Json, tracker?: SecretTracker): CallerAnswer {
  const hide = (value: Json): Json => tracker?.hide(value) ?? value;
  if (!response) return { status: 200, body: hide(output), isDocument: true };
  const headers = response.headers.entries().map(([name, value]) => [name, hide(value) as string] as const);
  const body = response.body ? response.body.value : output;
  return {
    status: response.status,
    headers: Object.fromEntries(headers),
    body: body === undefined ? undefined : hide(body),
    isDocument: !response.body,
  };
}

/** Whether the final document of a pipeline may hold a configuration, its own or from a pipeline that it awaits. */
function mayRevealSecrets({ pipelines }: DataflowDefinition, pipeline: PipelineDefinition): boolean {
  const reached = new Set([pipeline]);
  for (const { links, revealsConfigurations } of reached) {
    if (revealsConfigurations) return true;
    for (const { isAwaited, targetRtId } of links) {
      const target = pipelines.find(({ address }) => address.pipelineRtId === targetRtId);
      if (isAwaited && target) reached.add(target);
    }
  }
  return false;
}

/** The way to follow the secrets of a run. Undefined for a pipeline whose documents never hold any. */
export function trackerFactory(
  dataflow: DataflowDefinition,
  pipeline: PipelineDefinition,
): ((input: Json) => SecretTracker) | undefined {
  const known = secretsOfDataflow(dataflow);
  if (known.size === 0 || !mayRevealSecrets(dataflow, pipeline)) return undefined;
  const revealing = dataflow.pipelines.filter((other) => mayRevealSecrets(dataflow, other));
  const callers = new Set(
    pipeline.links
      .filter(
        ({ isAwaited, targetRtId }) =>
          isAwaited && revealing.some(({ address }) => address.pipelineRtId === targetRtId),
      )
      .map(({ nodeId }) => nodeId),
  );
  return (input) => new SecretTracker(input, known, ({ id }) => callers.has(id));
}
