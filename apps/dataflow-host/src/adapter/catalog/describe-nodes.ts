import { EVENT_TRIGGER, EXECUTE_TRIGGER, TICK_TRIGGER } from '@dataflow-host/dataflow';
import type { NodeDescriptor } from '@dataflow-host/octomesh';
import { type NodeCatalog, type NodeDefinition, optionsOf } from '@dataflow-host/pipeline';
import { type Dialect, optionsSchema, type Schema } from './options-schema';

/** OctoMesh wakes a sleeping adapter for these. Any other trigger would miss its work. */
const WAKING_TRIGGERS = [
  EVENT_TRIGGER,
  EXECUTE_TRIGGER,
  TICK_TRIGGER,
  'FromHttpRequest@1',
  'FromHttpRequest@2',
];

const ref = (name: string): Schema => ({ $ref: `#/$defs/${name}` });
const FORM: Dialect = { text: ['string'], innerNode: { type: 'object' } };
/** In YAML, a text such as `1` needs no quotes. */
const EDITOR: Dialect = { text: ['string', 'number', 'boolean'], innerNode: ref('TransformationNode') };

/** What Studio needs to offer the host's nodes, those of plugins too, in its forms and its text editor. */
export function describeNodes(catalog: NodeCatalog): { nodes: NodeDescriptor[]; pipelineSchema: string } {
  const definitions = [...catalog.entries.values()].map(({ definition }) => definition);
  const alternatives = (kind: NodeDefinition['kind']): Schema => ({
    oneOf: definitions.filter((definition) => definition.kind === kind).map(nodeSchema),
  });
  const pipelineSchema = JSON.stringify({
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    type: 'object',
    properties: {
      triggers: { type: 'array', items: ref('TriggerNode') },
      transformations: { type: 'array', items: ref('TransformationNode') },
    },
    $defs: { TriggerNode: alternatives('trigger'), TransformationNode: alternatives('transformation') },
  });
  return { nodes: definitions.map(descriptorOf), pipelineSchema };
}

function nodeSchema({ type, summary, options }: NodeDefinition): Schema {
  const { required = [], properties } = optionsSchema(options, EDITOR);
  return {
    title: type,
    description: summary,
    type: 'object',
    required: ['type', ...required],
    // The controller's validator ignores `const`.
    properties: { type: { type: 'string', const: type, enum: [type] }, ...properties },
  };
}

function descriptorOf(definition: NodeDefinition): NodeDescriptor {
  const { type, kind, summary, options } = definition;
  const [nodeName, version] = type.split('@') as [string, string?];
  const isTrigger = kind === 'trigger';
  const requiresRunningProcess = isTrigger && !WAKING_TRIGGERS.includes(type);
  return {
    nodeName,
    version: Number(version) || 1,
    category: categoryOf(definition),
    isTrigger,
    supportsChildren: optionsOf(options).has('transformations'),
    requiresRunningProcess,
    configurationSchemaJson: JSON.stringify({
      $schema: 'http://json-schema.org/draft-04/schema#',
      title: nodeName,
      description: summary,
      ...optionsSchema(options, FORM),
      'x-nodeKind': nodeName === 'Group' ? 'group' : undefined,
      'x-requiresRunningProcess': requiresRunningProcess || undefined,
    }),
  };
}

function categoryOf({
  type,
  kind,
  options,
  isSink,
  readsFromServer,
}: NodeDefinition): NodeDescriptor['category'] {
  if (kind === 'trigger') return 'Trigger';
  if (holdsNodes(options)) return 'Control';
  if (isSink || /^To[A-Z]/.test(type)) return 'Load';
  return readsFromServer || /^Get[A-Z]/.test(type) ? 'Extract' : 'Transform';
}

function holdsNodes(options: NodeDefinition['options']): boolean {
  return JSON.stringify(optionsSchema(options, EDITOR)).includes('TransformationNode');
}
