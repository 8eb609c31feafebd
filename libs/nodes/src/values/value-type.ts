import { didYouMean, Option, type OptionTraits, type OptionType, types } from '@dataflow-host/pipeline';
import { applyDecorators } from '@nestjs/common';
import { IsIn } from 'class-validator';

/** In the order of their numbers, from 1. */
export const VALUE_TYPES = [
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

/** An option that takes those of OctoMesh's value types that a node can work with. */
export function ValueTypeOption(
  members: readonly ValueType[],
  description: string,
  traits?: OptionTraits,
): PropertyDecorator {
  const aliases = Object.entries(ALIASES).flatMap(([alias, type]) => (members.includes(type) ? [alias] : []));
  const type: OptionType<string> = {
    form: { kind: 'choice', members, aliases },
    // A written null is the number 0, which no type has.
    zero: 'null',
    read(yaml, context) {
      const written = types.text.read(yaml, context);
      try {
        return anyValueType.read(yaml, context);
      } catch {
        throw new Error(
          `'${written}' is not one of ${members.join(', ')}.${didYouMean(written, [...members, ...aliases])}`,
        );
      }
    },
  };
  return applyDecorators(
    Option(type, description, traits),
    IsIn(members, {
      message: `Option '$property': this node does not take the type $value, only ${members.join(', ')}`,
    }),
  );
}
