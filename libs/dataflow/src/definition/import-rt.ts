import { dirname } from 'node:path';
import { messageOf } from '@dataflow-host/common';
import {
  parseEmbeddedYaml,
  placeOf,
  readOptions,
  readValue,
  textOf,
  types,
  type Yaml,
} from '@dataflow-host/pipeline';
import { CronExpression } from './cron-expression';
import type { DataflowDraft, DraftContext, PipelineDraft } from './dataflow-draft';
import { expandEnvironment } from './environment';
import { type Entity, ImportRtFile, withoutVersions } from './import-rt-file';

const DEFINITION = 'System.Communication/PipelineDefinition';
const CRON = 'System.Bot/CronExpression';

/** Reads ImportRt files together, since an association's target may stand in another one. */
export function readImportRtFiles(files: readonly Yaml[], context: DraftContext): DataflowDraft[] {
  const entities = new Map<string, Entity>();
  for (const entity of files.flatMap((file) => readOptions(ImportRtFile, file, context).entities)) {
    const twin = entities.get(entity.rtId);
    if (twin) {
      const { file, line } = placeOf(twin, 'rtId');
      context.problems.error(
        placeOf(entity, 'rtId'),
        `The rtId ${entity.rtId} is already used at ${file}:${line}`,
      );
    } else if (entity.rtId) entities.set(entity.rtId, entity);
  }
  return new ImportRtModel(entities, context).dataflows();
}

class ImportRtModel {
  private readonly cronTriggers: Entity[];

  constructor(
    private readonly entities: ReadonlyMap<string, Entity>,
    private readonly context: DraftContext,
  ) {
    this.cronTriggers = [...entities.values()].filter(
      (entity) => entity.is('PipelineTrigger') && this.isEnabled(entity),
    );
  }

  dataflows(): DataflowDraft[] {
    const { tenantId, problems } = this.context;
    const drafts = new Map<string, DataflowDraft>();
    for (const pipeline of this.entities.values()) {
      if (!pipeline.is('Pipeline')) {
        this.reportIfUnread(pipeline);
        continue;
      }
      const [rtId] = pipeline.targets('System/ParentChild');
      if (rtId === undefined) {
        problems.error(
          placeOf(pipeline),
          'A pipeline needs a System/ParentChild association to its DataFlow',
        );
        continue;
      }
      const dataflow = this.entities.get(rtId);
      const name = dataflow ? nameOf(dataflow) : rtId;
      if (!drafts.has(rtId))
        drafts.set(rtId, {
          tenantId,
          rtId,
          name,
          place: placeOf(dataflow ?? pipeline, 'rtId'),
          pipelines: [],
        });
      drafts.get(rtId)!.pipelines.push(this.pipeline(pipeline));
    }
    return [...drafts.values()];
  }

  /** Other entities are none of the host's business, unless they hold something that is meant to run. */
  private reportIfUnread(entity: Entity): void {
    const { problems } = this.context;
    const place = placeOf(entity, 'ckTypeId');
    if (entity.attribute(DEFINITION)) {
      const message =
        'This entity has a pipeline definition, which is not loaded, since its type is not System.Communication/Pipeline';
      problems.add(this.placementOf(entity) === 'here' ? 'error' : 'warning', place, message);
    } else if (entity.attribute(CRON) && !entity.is('PipelineTrigger')) {
      problems.add(
        'warning',
        place,
        'This entity has a cron expression, which only a System.Communication/PipelineTrigger fires by',
      );
    }
  }

  private pipeline(entity: Entity): PipelineDraft {
    const { problems } = this.context;
    const place = placeOf(entity, 'rtId');
    const placement = this.placementOf(entity);
    const definition = entity.attribute(DEFINITION);
    if (!definition && placement === 'here') problems.error(place, `The pipeline has no ${DEFINITION}`);
    const isRead = placement !== 'disabled';
    return {
      rtId: entity.rtId,
      name: nameOf(entity),
      place,
      placement,
      yaml: isRead && definition ? this.parse(definition) : undefined,
      baseDir: dirname(place.file),
      configurations:
        placement === 'here' && this.context.only?.length !== 0 ? this.configurations(entity) : new Map(),
      schedules: this.cronTriggers
        .filter((trigger) => trigger.targets('System.Communication/Triggers').includes(entity.rtId))
        .flatMap((trigger) => this.schedule(trigger) ?? []),
    };
  }

  private placementOf(pipeline: Entity): PipelineDraft['placement'] {
    if (!this.isEnabled(pipeline)) return 'disabled';
    const adapter = this.context.adapterRtId?.toLowerCase();
    return !adapter || pipeline.targets('System.Communication/Executes').includes(adapter)
      ? 'here'
      : 'elsewhere';
  }

  private parse(definition: Yaml): Yaml | undefined {
    return definition.kind === 'scalar' ? parseEmbeddedYaml(definition, this.context.problems) : definition;
  }

  private configurations(pipeline: Entity): Map<string, Yaml> {
    const configurations = new Map<string, Yaml>();
    for (const rtId of pipeline.targets('System.Communication/Uses')) {
      const entity = this.entities.get(rtId);
      if (!entity?.rtWellKnownName) continue;
      const entries = entity.attributes.flatMap(({ id, value }) =>
        value ? [[withoutVersions(id).split('/').at(-1)!, { keyPlace: value.place, value }] as const] : [],
      );
      const settings: Yaml = { kind: 'map', place: placeOf(entity), entries: new Map(entries) };
      configurations.set(entity.rtWellKnownName, expandEnvironment(settings, this.context));
    }
    return configurations;
  }

  private schedule(trigger: Entity): string | undefined {
    const written = trigger.attribute(CRON);
    try {
      const { text } = new CronExpression(textOf(written) ?? '');
      const note =
        "OctoMesh reads this in its controller's time zone; here it is UTC, unless the pipeline's trigger sets timeZone";
      this.context.problems.add('note', written!.place, note);
      return text;
    } catch (error) {
      return this.context.problems.error(
        written?.place ?? placeOf(trigger),
        `Not a cron expression: ${messageOf(error)}`,
      );
    }
  }

  private isEnabled(entity: Entity): boolean {
    const enabled = entity.attribute('System/Enabled');
    return !enabled || readValue(types.boolean, enabled, 'System/Enabled', this.context) === true;
  }
}

function nameOf(entity: Entity): string {
  return textOf(entity.attribute('System/Name')) ?? entity.rtWellKnownName ?? entity.rtId;
}
