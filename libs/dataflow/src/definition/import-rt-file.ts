import { Option, types, type Yaml } from '@dataflow-host/pipeline';

/** Each type, then its names in OctoMesh's older models. A DataFlow (once `DataPipeline`) is known by its pipelines. */
const TYPE_NAMES = {
  Pipeline: ['Pipeline', 'MeshPipeline', 'EdgePipeline'],
  PipelineTrigger: ['PipelineTrigger', 'DataPipelineTrigger'],
};

/** The parts of OctoMesh's runtime-model files. Each class lists every key that the format allows. */

class Attribute {
  @Option(types.text, 'The attribute, with its model.', { required: true })
  id!: string;

  @Option(types.rawYaml, 'Its value.')
  value?: Yaml;
}

class Association {
  @Option(types.text, 'The role.', { required: true })
  roleId!: string;

  @Option(types.rtId, 'The entity at the other end.', { required: true })
  targetRtId!: string;

  @Option(types.text, 'Its type.') targetCkTypeId?: string;
  @Option(types.rawYaml, 'Not used.') attributes?: Yaml;
  @Option(types.rawYaml, 'Not used.') targetCkAttributeIds?: Yaml;
}

export class Entity {
  @Option(types.rtId, "The entity's id.", { required: true })
  rtId!: string;

  @Option(types.text, "The entity's type.", { required: true })
  ckTypeId!: string;

  @Option(types.text, 'The name of a configuration.') rtWellKnownName?: string;
  @Option(types.text, 'Not used.') rtState?: string;
  @Option(types.text, 'Not used.') rtCreationDateTime?: string;
  @Option(types.text, 'Not used.') rtChangedDateTime?: string;

  @Option(types.listOf(types.nested(Attribute)), 'Its values.')
  attributes: Attribute[] = [];

  @Option(types.listOf(types.nested(Association)), 'Its links to other entities.')
  associations: Association[] = [];

  is(type: keyof typeof TYPE_NAMES): boolean {
    return TYPE_NAMES[type].some((name) => withoutVersions(this.ckTypeId) === `System.Communication/${name}`);
  }

  attribute(id: string): Yaml | undefined {
    return this.attributes.find((attribute) => withoutVersions(attribute.id) === id)?.value;
  }

  targets(roleId: string): string[] {
    return this.associations
      .filter((link) => withoutVersions(link.roleId) === roleId)
      .map((link) => link.targetRtId);
  }
}

export class ImportRtFile {
  @Option(types.text, 'Not used.') $schema?: string;
  @Option(types.rawYaml, 'Not used.') dependencies?: Yaml;

  @Option(types.listOf(types.nested(Entity)), 'DataFlows, pipelines, cron triggers and configurations.')
  entities: Entity[] = [];
}

/** Exports write `System-2.0.1/Name-1` for `System/Name`. */
export function withoutVersions(id = ''): string {
  return id.replace(/-\d+(?:\.\d+)*(?=\/|$)/g, '');
}
