import { VALUE_TYPES } from '@dataflow-host/nodes';
import { type Json, Option, type OptionType, textOf, types, type Yaml } from '@dataflow-host/pipeline';

export interface AttributeStub {
  readonly valueType: string;
  readonly members?: { key: number; name: string }[];
  readonly recordId?: string;
}

const valueType = types.choice(VALUE_TYPES.filter((type) => !/Enum|Record/.test(type)));
const enumMembers = types.mapOf(types.integer);

const attributeType: OptionType<AttributeStub> = {
  form: { kind: 'any' },
  read(yaml, context) {
    if (yaml.kind === 'map')
      return {
        valueType: 'Enum',
        members: Array.from(enumMembers.read(yaml, context), ([name, key]) => ({ name, key })),
      };
    if (yaml.kind === 'list') return { valueType: 'RecordArray', recordId: textOf(yaml.items[0]) ?? '' };
    return isRecordId(yaml)
      ? { valueType: 'Record', recordId: textOf(yaml) }
      : { valueType: valueType.read(yaml, context) };
  },
};

function isRecordId(yaml: Yaml): boolean {
  return textOf(yaml)?.includes('/') ?? false;
}

export class EntityStub {
  @Option(types.rtId, "The entity's id.", { required: true }) rtId!: string;
  @Option(types.text, 'Its type. The default is the one that was asked for.') ckTypeId?: string;
  @Option(types.text, 'Its well-known name.') rtWellKnownName?: string;
  @Option(types.mapOf(types.json), 'Its attributes.') attributes = new Map<string, Json>();
}

export class QueryStub {
  @Option(types.text, 'The type that is asked for. Without it, any.')
  type?: string;

  @Option(types.listOf(types.nested(EntityStub)), 'What the query finds, whatever its filters.')
  entities: EntityStub[] = [];
}

export class RepositoryStub {
  @Option(
    types.mapOf(types.mapOf(attributeType)),
    "The attributes of each type and record. An attribute is a value type, a record's id, that id in a list, or an enum's keys by name.",
  )
  model = new Map<string, Map<string, AttributeStub>>();

  @Option(types.listOf(types.nested(QueryStub)), 'Answers to queries.')
  queries: QueryStub[] = [];
}
