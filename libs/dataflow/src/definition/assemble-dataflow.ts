import { messageOf } from '@dataflow-host/common';
import { memberOf, type PipelineCompiler, Problems, textOf, type Yaml } from '@dataflow-host/pipeline';
import type { DataflowDefinition, PipelineDefinition } from './dataflow-definition';
import type { DataflowDraft, DraftContext, PipelineDraft } from './dataflow-draft';
import { pipelinesNamed, requirePipeline } from './find-pipeline';
import { fingerprintsOf } from './fingerprints';

/** Checks the pipelines that run here, by compiling them, and resolves the names between them. */
export function assembleDataflow(
  draft: DataflowDraft,
  compiler: PipelineCompiler,
  context: DraftContext,
): DataflowDefinition {
  const { tenantId, rtId, name, place, store } = draft;
  const { runTimeoutSeconds } = context;
  const hasReplicas = context.broker !== undefined && context.outboxBytes === undefined;
  const chosen = context.only?.flatMap((wanted) => pipelinesNamed(draft.pipelines, wanted));
  const errorPipelines = resolveErrorPipelines(draft, context);
  const layout = draft.pipelines.map((pipeline) => ({
    ...pipeline,
    placement:
      pipeline.placement === 'here' && chosen?.includes(pipeline) === false
        ? 'elsewhere'
        : pipeline.placement,
    triggerTypes: pipeline.yaml && triggerTypesOf(pipeline.yaml),
    errorPipelineRtId: errorPipelines.get(pipeline)?.rtId,
  }));

  const pipelines = layout.map((pipeline): PipelineDefinition => {
    const { rtId: pipelineRtId, yaml, baseDir, configurations, errorPipeline: _, ...stated } = pipeline;
    const hosting = {
      dataflowRtId: rtId,
      pipelineRtId,
      triggerTypes: stated.triggerTypes ?? [],
      store,
      hasReplicas,
    };
    const compile = (problems = new Problems()) =>
      compiler.compile(yaml!, {
        name: stated.name,
        tenantId,
        baseDir,
        configurations,
        hosting: { ...hosting },
        runTimeoutSeconds,
        problems,
      });
    const problems = new Problems();
    const compiled = stated.placement === 'here' && yaml ? compile(problems) : undefined;
    for (const { severity, place, message } of problems.all) context.problems.add(severity, place, message);
    const nodes = compiled?.allNodes ?? [];
    return {
      ...stated,
      address: { tenantId, dataFlowRtId: rtId, pipelineRtId },
      compile: compiled && problems.errorCount === 0 ? () => compile() : undefined,
      errors: problems.all.filter(({ severity }) => severity === 'error'),
      links: compiled?.links ?? [],
      claims: nodes.flatMap(({ claims, place }) => claims.map((claim) => ({ ...claim, place }))),
      revealsConfigurations: nodes.some(({ definition }) => definition.revealsConfigurations),
      fingerprints: fingerprintsOf(pipeline, compiled, layout),
    };
  });

  const configurations = new Map(draft.pipelines.flatMap((pipeline) => [...pipeline.configurations]));
  return { tenantId, rtId, name, place, configurations, pipelines };
}

function triggerTypesOf(pipeline: Yaml): string[] {
  const triggers = memberOf(pipeline, 'triggers');
  return triggers?.kind === 'list' ? triggers.items.map((item) => textOf(memberOf(item, 'type')) ?? '') : [];
}

function resolveErrorPipelines(
  { pipelines }: DataflowDraft,
  { problems }: DraftContext,
): Map<PipelineDraft, PipelineDraft> {
  const resolved = new Map<PipelineDraft, PipelineDraft>();
  for (const pipeline of pipelines) {
    if (!pipeline.errorPipeline) continue;
    const { nameOrRtId, place } = pipeline.errorPipeline;
    try {
      resolved.set(pipeline, requirePipeline(pipelines, nameOrRtId));
    } catch (error) {
      problems.error(place, messageOf(error));
    }
  }
  for (const target of new Set(resolved.values())) {
    if (!resolved.delete(target)) continue;
    const message = `${target.name} is an error pipeline, so its own failures are set aside and this has no effect`;
    problems.add('warning', target.errorPipeline!.place, message);
  }
  return resolved;
}
