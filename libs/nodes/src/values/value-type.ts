import { type OptionType, types } from '@dataflow-host/pipeline';

/** In the order of their numbers, from 1. */
const VALUE_TYPES = [
  'Int',
  'String',
  'Binary',
  'Boolean',
  'DateTime',
  'Double',
  'StringArray',
  'IntArray',
  'BinaryLinked',
  'Record',
  'RecordArray',
  'TimeSpan',
  'Enum',
  'Int64',
  'DateTimeOffset',
  'GeospatialPoint',
] as const;

export type ValueType = (typeof VALUE_TYPES)[number];

const ALIASES = { Integer: 'Int', IntegerArray: 'IntArray', Integer64: 'Int64' } as const;
const anyValueType = types.choice(VALUE_TYPES, { aliases: ALIASES, firstNumber: 1 });

/** The option type for those of OctoMesh's value types that a node can work with. */
export function valueTypeAmong<const T extends ValueType>(members: readonly T[]): OptionType<T> {
  const isMember = (type: ValueType): type is T => members.includes(type as T);
  const aliases = Object.entries(ALIASES).flatMap(([alias, type]) => (isMember(type) ? [alias] : []));
  return {
    form: { kind: 'choice', members, aliases },
    read(yaml, context) {
      const type = anyValueType.read(yaml, context);
      if (isMember(type)) return type;
      throw new Error(`this node does not take the type ${type}, only ${members.join(', ')}`);
    },
  };
}
