import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import {
  type CompiledPipeline,
  memberOf,
  type NodeInfo,
  stringifyJson,
  textOf,
  type Yaml,
  yamlToJson,
} from '@dataflow-host/pipeline';
import { EXECUTE_TRIGGER, isSoleWithTrigger, type PipelineDefinition } from './dataflow-definition';
import type { PipelineDraft } from './dataflow-draft';
import { stampOf } from './yaml-files';

type Pipeline = PipelineDraft & Pick<PipelineDefinition, 'triggerTypes' | 'errorPipelineRtId'>;

/** Digests of all that a pipeline's triggers, and its transformations, depend on. A reload swaps what differs. */
export function fingerprintsOf(
  pipeline: Pipeline,
  compiled: CompiledPipeline | undefined,
  all: readonly Pipeline[],
): PipelineDefinition['fingerprints'] {
  if (!compiled) return { triggers: '', transformations: '' };
  const { name, baseDir, yaml, configurations, concurrency, schedules, triggerTypes } = pipeline;
  const inputsOf = (section: string, nodes: readonly NodeInfo[]) => {
    const within = nodes.flatMap((node) => node.flatten());
    const isRead = (name: string): boolean =>
      within.some((node) => node.definition.revealsConfigurations || node.configurationsRead.has(name));
    const read = [...configurations].flatMap(([name, value]) =>
      isRead(name) ? [name, contentOf(value), ...stampsOfFiles(value, baseDir)] : [],
    );
    return [name, baseDir, contentOf(memberOf(yaml, section)), read];
  };

  const servesDataflow =
    triggerTypes?.includes(EXECUTE_TRIGGER) && isSoleWithTrigger(all, pipeline, EXECUTE_TRIGGER);
  const targets = all.filter(
    ({ rtId }) =>
      rtId === pipeline.errorPipelineRtId ||
      compiled.links.some(({ targetRtId = rtId }) => targetRtId === rtId),
  );
  return {
    triggers: digest([
      inputsOf(
        'triggers',
        compiled.triggers.map(({ node }) => node),
      ),
      concurrency,
      [pipeline.redelivery, pipeline.orderBy?.text, pipeline.partitions],
      schedules,
      servesDataflow,
    ]),
    transformations: digest([
      inputsOf('transformations', compiled.nodes),
      pipeline.errorPipelineRtId,
      targets.map(({ rtId, events }) => [rtId, events]),
    ]),
  };
}

/** A setting such as `keyFile` or `caFile` names a credential, and a new one must be taken up like a new password. */
function stampsOfFiles(configuration: Yaml, baseDir: string): string[] {
  return [...(configuration.kind === 'map' ? configuration.entries : [])].flatMap(([key, { value }]) => {
    const file = /(?:key|cert|ca)File$/i.test(key) && textOf(value);
    return file ? stampOf(resolve(baseDir, file)) : [];
  });
}

function contentOf(yaml: Yaml | undefined): string | undefined {
  return yaml && stringifyJson(yamlToJson(yaml, 'typed'));
}

function digest(parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64');
}
