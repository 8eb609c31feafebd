import { messageOf } from '@dataflow-host/common';
import {
  memberOf,
  type PipelineCompiler,
  Problems,
  stringifyJson,
  textOf,
  type Yaml,
  yamlToJson,
} from '@dataflow-host/pipeline';
import type { DataflowDefinition, PipelineDefinition } from './dataflow-definition';
import type { DataflowDraft, DraftContext, PipelineDraft } from './dataflow-draft';
import { pipelinesNamed, requirePipeline } from './find-pipeline';

/** Compiles the pipelines that run here and resolves the names between them. */
export function assembleDataflow(
  draft: DataflowDraft,
  compiler: PipelineCompiler,
  context: DraftContext,
): DataflowDefinition {
  const { problems, only } = context;
  const chosen = only?.flatMap((wanted) => pipelinesNamed(draft.pipelines, wanted));
  const errorPipelines = resolveErrorPipelines(draft, context);

  const define = (pipeline: PipelineDraft): PipelineDefinition => {
    const { name, rtId, yaml, baseDir, configurations, place, concurrency, events, schedules } = pipeline;
    const isLeftOut = chosen && !chosen.includes(pipeline);
    const placement = pipeline.placement === 'here' && isLeftOut ? 'elsewhere' : pipeline.placement;
    const triggers = memberOf(yaml, 'triggers');
    const shared = [
      name,
      draft.tenantId,
      baseDir,
      concurrency,
      [...configurations].map(([key, value]) => [key, contentOf(value)]),
    ];
    const compile =
      placement === 'here' && yaml
        ? (problems: Problems) =>
            compiler.compile(yaml, { name, tenantId: draft.tenantId, baseDir, configurations, problems })
        : undefined;
    return {
      name,
      address: { tenantId: draft.tenantId, dataFlowRtId: draft.rtId, pipelineRtId: rtId },
      place,
      placement,
      compiled: compile?.(problems),
      compileCopy: compile && (() => compile(new Problems())),
      triggerTypes:
        yaml &&
        (triggers?.kind === 'list' ? triggers.items.map((item) => textOf(memberOf(item, 'type')) ?? '') : []),
      errorPipelineRtId: errorPipelines.get(pipeline)?.rtId,
      concurrency,
      events,
      schedules,
      fingerprints: {
        triggers: JSON.stringify([shared, schedules, contentOf(triggers)]),
        transformations: JSON.stringify([shared, contentOf(memberOf(yaml, 'transformations'))]),
      },
    };
  };

  const { tenantId, rtId, name, place } = draft;
  const configurations = new Map(draft.pipelines.flatMap((pipeline) => [...pipeline.configurations]));
  return { tenantId, rtId, name, place, configurations, pipelines: draft.pipelines.map(define) };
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

/** All pipelines of a DataFlow share its configurations. */
const contents = new WeakMap<Yaml, string>();

function contentOf(yaml: Yaml | undefined): string | undefined {
  if (yaml && !contents.has(yaml)) contents.set(yaml, stringifyJson(yamlToJson(yaml, 'typed')));
  return yaml && contents.get(yaml);
}
