import { didYouMean } from '@dataflow-host/pipeline';
import { UsageError } from '../usage.error';
import type { PipelineDefinition } from './dataflow-definition';
import type { PipelineDraft } from './dataflow-draft';

type Pipeline = PipelineDefinition | PipelineDraft;

/** In any letter case. An rtId wins over a name, which several pipelines may share. */
export function pipelinesNamed<T extends Pipeline>(pipelines: readonly T[], nameOrRtId: string): T[] {
  const wanted = nameOrRtId.toLowerCase();
  const withRtId = pipelines.filter((pipeline) => rtIdOf(pipeline) === wanted);
  return withRtId.length > 0 ? withRtId : pipelines.filter(({ name }) => name.toLowerCase() === wanted);
}

export function findPipeline<T extends Pipeline>(
  { pipelines }: { readonly pipelines: readonly T[] },
  nameOrRtId: string,
): T | undefined {
  return pipelinesNamed(pipelines, nameOrRtId)[0];
}

/** Throws a `UsageError` unless exactly one pipeline is meant. */
export function requirePipeline<T extends Pipeline>(pipelines: readonly T[], nameOrRtId: string): T {
  const [found, rival] = pipelinesNamed(pipelines, nameOrRtId);
  if (rival) throw new UsageError(`Several pipelines are named '${nameOrRtId}'. Use the rtId.`);
  if (!found) throw noSuchPipeline(pipelines, nameOrRtId);
  return found;
}

export function noSuchPipeline(pipelines: readonly Pipeline[], nameOrRtId: string): UsageError {
  const known = pipelines.flatMap((pipeline) => [pipeline.name, rtIdOf(pipeline)]);
  return new UsageError(`There is no pipeline '${nameOrRtId}'.${didYouMean(nameOrRtId, known)}`);
}

function rtIdOf(pipeline: Pipeline): string {
  return 'address' in pipeline ? pipeline.address.pipelineRtId : pipeline.rtId;
}
