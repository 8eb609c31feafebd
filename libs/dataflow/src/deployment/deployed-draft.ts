import {
  isNull,
  memberOf,
  parseYaml,
  type Place,
  textOf,
  type Yaml,
  type YamlMap,
} from '@dataflow-host/pipeline';
import type { DataflowDraft, DraftContext, PipelineDraft } from '../definition/dataflow-draft';
import { readDataflowFile } from '../definition/dataflow-file';
import { YamlFiles } from '../definition/yaml-files';
import { type DataflowSettings, rtIdIn } from './adapter-settings-text';
import { configurationsOf } from './configuration-entities';
import { mapOf, type Member, yamlOf } from './yaml-parts';

/** A pipeline as OctoMesh's controller sends it. Ids are in lower case. */
export interface PipelineText {
  readonly rtId: string;
  readonly dataFlowRtId: string;
  readonly definition: string;
  /** The configuration entities that it uses, as JSON by name. */
  readonly entities: ReadonlyMap<string, string>;
  /** It runs already, just as it is here. */
  readonly isRunning?: boolean;
}

/** Stands for a file's name in messages, and tells which pipeline a problem belongs to. */
export const startOf = (rtId: string): Place => ({ file: `pipeline ${rtId}`, line: 1, column: 1 });

/**
 * Reads the DataFlow file that the deployed pipelines and the adapter's settings make together, so that every
 * option of such a file works in the settings too.
 * @param targets The rtIds that the pipelines send to. Those that are not listed are taken to run elsewhere.
 */
export function readDeployedDataflow(
  pipelines: readonly PipelineText[],
  settings: DataflowSettings,
  targets: readonly string[],
  context: DraftContext,
): DataflowDraft {
  const { place } = settings.file;
  const texts = new Map(pipelines.map((pipeline) => [pipeline.rtId, pipeline]));
  const definitions = new Map(
    pipelines.map((pipeline) => [pipeline.rtId, parseDefinition(pipeline, context)]),
  );
  const listed = new Set([...texts.keys(), ...settings.ownEntries.flatMap((entry) => rtIdIn(entry) ?? [])]);
  const entryOf = (rtId: string): YamlMap => {
    const written = [...settings.commonEntries, ...settings.ownEntries].filter(
      (entry) => rtIdIn(entry) === rtId,
    );
    const entry = { ...mapOf(place), entries: new Map(written.flatMap(({ entries }) => [...entries])) };
    const definition: Member[] = texts.has(rtId)
      ? [['definition', definitions.get(rtId) ?? mapOf(place)]]
      : [];
    return mapOf(entry, [['rtId', memberOf(entry, 'rtId') ?? yamlOf(rtId, place)], ...definition]);
  };
  const errorPipelines = [...listed].flatMap((rtId) => errorPipelineOf(entryOf(rtId), settings) ?? []);
  const entries = [...new Set([...listed, ...targets, ...errorPipelines])].map(entryOf);

  // Empty, since an entity's values are not searched for variables. `store` may still name one.
  const entities = pipelines.flatMap(({ entities }) =>
    [...entities.keys()].map((name): Member => [name, mapOf(place)]),
  );
  const file = mapOf(settings.file, [
    ['tenantId', yamlOf(context.tenantId, place)],
    ['rtId', yamlOf(pipelines[0]!.dataFlowRtId, place)],
    ['configurations', mapOf(place, [...entities, ...settings.configurations])],
    ['pipelines', { kind: 'list', place, items: entries }],
  ]);
  const draft = readDataflowFile(file, new YamlFiles(context.problems), context);

  const writtenNames = new Set(settings.configurations.map(([name]) => name));
  const complete = (pipeline: PipelineDraft): PipelineDraft => {
    const text = texts.get(pipeline.rtId);
    if (!text) return { ...pipeline, configurations: new Map(), isUnlisted: !listed.has(pipeline.rtId) };
    const start = startOf(text.rtId);
    const written = new Map([...pipeline.configurations].filter(([name]) => writtenNames.has(name)));
    const configurations = configurationsOf(text.entities, written, start, context.problems);
    return { ...pipeline, place: start, yaml: definitions.get(text.rtId), configurations };
  };
  return { ...draft, pipelines: draft.pipelines.map(complete) };
}

function parseDefinition(
  { rtId, definition }: PipelineText,
  { problems }: DraftContext,
): YamlMap | undefined {
  const start = startOf(rtId);
  if (!definition.trim()) return problems.error(start, 'The pipeline has no definition');
  const yaml: Yaml | undefined = parseYaml(definition, start.file, problems);
  if (!yaml || yaml.kind === 'map') return yaml;
  return problems.error(
    isNull(yaml) ? start : yaml.place,
    "A pipeline consists of 'triggers' and 'transformations'",
  );
}

/** The rtId of an entry's error pipeline, unless only a listed pipeline can be meant. */
function errorPipelineOf(entry: YamlMap, { commonEntries }: DataflowSettings): string | undefined {
  const wanted = textOf(memberOf(entry, 'errorPipeline'))?.toLowerCase();
  if (!wanted || /^[\da-f]{24}$/.test(wanted)) return wanted;
  const named = commonEntries.find((other) => textOf(memberOf(other, 'name'))?.toLowerCase() === wanted);
  return named && rtIdIn(named);
}
