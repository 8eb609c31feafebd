import { dirname } from 'node:path';
import {
  didYouMean,
  memberOf,
  Option,
  parseEmbeddedYaml,
  type Path,
  type Place,
  placeOf,
  Problems,
  readOptions,
  types,
  type Yaml,
} from '@dataflow-host/pipeline';
import { ArrayMaxSize, Matches, Max, Min, MinLength } from 'class-validator';
import type { PipelineDefinition } from './dataflow-definition';
import type { DataflowDraft, DraftContext, PipelineDraft } from './dataflow-draft';
import { expandEnvironment } from './environment';
import { besideFile, YamlFiles } from './yaml-files';

/** What MassTransit allows in the name of a queue or an exchange. */
export const NAME_PART = /^[A-Za-z\d_.:-]{1,64}$/;

const DAY_MS = 86_400_000;

class PipelineEntry {
  @Option(types.text, 'Names the pipeline in logs, counters and commands. The default is its rtId.')
  @MinLength(1)
  name?: string;

  @Option(types.rtId, "The pipeline's id: 24 hex digits.", { required: true })
  rtId!: string;

  @Option(
    { ...types.rawYaml, form: { kind: 'pipeline' }, readsNull: true },
    'The path of a pipeline file, or the pipeline itself. Without it, the pipeline runs elsewhere.',
  )
  definition?: Yaml;

  @Option(types.text, 'The name or rtId of the pipeline that gets error records and failed runs.')
  errorPipeline?: string;

  @Option(types.integer, 'How many runs go on at once in one replica. 1 keeps events in order.')
  @Min(1)
  @Max(10_000)
  concurrency?: number;

  @Option(
    types.listOf(types.duration),
    'The delays after which a failed event comes back. After the last it goes to the error pipeline or is set aside.',
  )
  @ArrayMaxSize(100, { message: 'There can be at most 100 delays' })
  @Min(1, { each: true, message: 'Each delay must be at least a millisecond' })
  @Max(24 * DAY_MS, { each: true, message: 'A delay can be at most 24 days' })
  redelivery?: number[];

  @Option(
    types.path,
    'The path of a key. Events with one key run one at a time, in order of arrival, across replicas.',
  )
  orderBy?: Path;

  @Option(types.integer, 'Spreads the keys of `orderBy` over up to this many replicas. The default is 1.')
  @Min(1)
  @Max(64)
  partitions?: number;

  @Option(
    types.path,
    'Where the input names what a run is about, such as `$.order.id`. It shows in logs, spans, runs and errors, and can be searched for.',
  )
  businessKey?: Path;

  @Option(
    types.choice(['auto', 'topic', 'queue', 'none']),
    'How events reach the pipeline. `none`: it takes no events.',
  )
  events?: PipelineDefinition['events'];
}

export class DataflowFile {
  @Option(types.text, 'The OctoMesh tenant. The default is the `--tenant` setting.')
  @Matches(NAME_PART, { message: 'A tenantId takes up to 64 letters, digits and _ - . :' })
  tenantId?: string;

  @Option(types.rtId, "The DataFlow's id: 24 hex digits.", { required: true })
  rtId!: string;

  @Option(types.text, 'Names the DataFlow. The default is its rtId.')
  name?: string;

  @Option(types.text, 'For readers of the file.')
  description?: string;

  @Option(types.mapOf(types.rawYaml), 'Named settings, such as servers and credentials, that nodes refer to.')
  configurations: Map<string, Yaml> = new Map();

  @Option(
    types.text,
    'The PostgreSQL configuration where `Once@1` and `Remember@1` keep their keys. The default is the state folder.',
  )
  store?: string;

  @Option(types.listOf(types.nested(PipelineEntry)), 'Every pipeline of the DataFlow, wherever it runs.', {
    required: true,
  })
  pipelines!: PipelineEntry[];
}

export function readDataflowFile(written: Yaml, files: YamlFiles, context: DraftContext): DataflowDraft {
  const { problems } = context;
  const baseDir = dirname(written.place.file);
  const runsNothing = context.only?.length === 0;
  const entries = memberOf(written, 'pipelines');
  const definitions = new Set(
    entries?.kind === 'list' ? entries.items.map((entry) => memberOf(entry, 'definition')) : [],
  );
  const skips = (key: string, value: Yaml): boolean =>
    (key === 'definition' && definitions.has(value) && !isFilePath(value)) ||
    (key === 'configurations' && runsNothing);
  const file = readOptions(DataflowFile, expandEnvironment(written, context, skips), context);
  if (runsNothing) file.configurations = expandedWherePossible(file.configurations, context);

  const pipelineYaml = (definition: Yaml): Yaml | undefined => {
    if (definition.kind !== 'scalar') return definition;
    if (!definition.text?.trim()) {
      const message = "The definition is empty. For a pipeline that runs elsewhere, leave 'definition' out.";
      return problems.error(definition.place, message);
    }
    if (!isFilePath(definition)) return parseEmbeddedYaml(definition, problems);
    return files.read(besideFile(written.place.file, definition.text), definition.place);
  };
  const draftOf = (entry: PipelineEntry): PipelineDraft => ({
    rtId: entry.rtId,
    name: entry.name ?? entry.rtId,
    place: placeOf(entry, 'rtId'),
    placement: entry.definition ? 'here' : 'elsewhere',
    yaml: entry.definition && pipelineYaml(entry.definition),
    baseDir,
    configurations: file.configurations,
    errorPipeline: entry.errorPipeline
      ? { nameOrRtId: entry.errorPipeline, place: placeOf(entry, 'errorPipeline') }
      : undefined,
    concurrency: entry.concurrency,
    redelivery: entry.redelivery?.map(Math.round),
    orderBy: entry.orderBy,
    partitions: entry.partitions,
    businessKey: entry.businessKey,
    events: entry.events,
    schedules: [],
  });

  const names = [...file.configurations.keys()];
  const store = names.find((name) => name.toLowerCase() === file.store?.toLowerCase());
  if (file.store && !store)
    problems.error(
      placeOf(file, 'store'),
      `There is no configuration named '${file.store}'.${didYouMean(file.store, names)}`,
    );

  for (const entry of file.pipelines ?? []) checkOrder(entry, problems);

  const rtId = file.rtId ?? '';
  return {
    tenantId: file.tenantId ?? context.tenantId,
    rtId,
    name: file.name ?? rtId,
    place: placeOf(file, 'rtId'),
    store,
    pipelines: (file.pipelines ?? []).filter((entry) => entry.rtId).map(draftOf),
  };
}

/** A command that runs nothing needs no variable and no file, but must mask the secrets that it can know. */
function expandedWherePossible(
  configurations: Map<string, Yaml>,
  { environment }: DraftContext,
): Map<string, Yaml> {
  const problems = new Problems();
  const files = new YamlFiles(problems);
  const readFile = (path: string, namedAt: Place) => files.readText(besideFile(namedAt.file, path), namedAt);
  return new Map(
    [...configurations].map(([name, yaml]) => [
      name,
      expandEnvironment(yaml, { environment, problems, readFile }),
    ]),
  );
}

function checkOrder(entry: PipelineEntry, problems: Problems): void {
  const { orderBy, partitions } = entry;
  if (partitions !== undefined && !orderBy)
    problems.error(
      placeOf(entry, 'partitions'),
      "'partitions' needs 'orderBy', the key by which events are divided",
    );
  if (orderBy && !orderBy.isDefinite)
    problems.error(
      placeOf(entry, 'orderBy'),
      `An event has one key, but ${orderBy.text} can match several values`,
    );
}

function isFilePath(definition: Yaml): boolean {
  return definition.kind === 'scalar' && !definition.text?.includes('\n');
}
