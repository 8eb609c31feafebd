import {
  isContainer,
  type Json,
  JsonNumber,
  needed,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import {
  type Codec,
  codecs,
  keyText,
  notSet,
  parseLenientDate,
  valuePath,
  ValueTypeOption,
  writerFor,
  wrongType,
} from '../values';

const TARGET_TYPES = ['String', 'Boolean', 'Int', 'Int64', 'Double', 'DateTime'] as const;
type TargetType = (typeof TARGET_TYPES)[number];

const ON_MISSING = ['Default', 'Skip', 'Fail'] as const;

class ConvertDataTypeOptions extends TargetOptions {
  @Option(valuePath, 'The value to convert. An object or an array fails the node.')
  path: Path = Path.root;

  @ValueTypeOption(TARGET_TYPES, 'The type to convert to.', { needed: true })
  valueType?: TargetType;

  @Option(
    types.choice(ON_MISSING),
    'What a missing value does. `Default` treats it like null, which gives 0 for the number types and null for the others.',
  )
  onMissing: (typeof ON_MISSING)[number] = 'Default';
}

/** Each gives undefined for a value that it cannot convert. */
const CONVERSIONS: Record<TargetType, (value: string | boolean | JsonNumber | null) => Json | undefined> = {
  String: (value) => (value === null ? null : keyText(value)),
  Boolean(value) {
    if (typeof value === 'string') return codecs.Boolean.fromText(value);
    return value instanceof JsonNumber ? value.value !== 0 : value;
  },
  Int: toNumber(codecs.Int),
  Int64: toNumber(codecs.Int64),
  Double: toNumber(codecs.Double),
  DateTime(value) {
    if (value === null) return null;
    return typeof value === 'string' ? parseLenientDate(value)?.toString() : undefined;
  },
};

@PipelineNode({
  type: 'ConvertDataType@1',
  summary:
    'Converts a single value to another type. ' +
    'Fractions become whole numbers by rounding half to even, and a date such as `07/04/2026` is read month first.',
  options: ConvertDataTypeOptions,
})
export class ConvertDataTypeNode implements Transformation<ConvertDataTypeOptions> {
  compile(options: ConvertDataTypeOptions, scope: NodeScope<ConvertDataTypeOptions>): Step {
    const { path, valueType, onMissing } = options;
    const convert = valueType && CONVERSIONS[valueType];
    const write = writerFor(options, scope);

    return (context) => {
      if (context.root === null) return write(context, null);
      const value = context.read(path);
      if (value === undefined && onMissing === 'Skip') return;
      if (value === undefined && onMissing === 'Fail') throw notSet(path);
      if (isContainer(value)) throw wrongType(path, value, 'a single value');
      const converted = needed(convert, 'valueType')(value ?? null);
      if (converted === undefined) throw wrongType(path, value, codecs[valueType!].expected);
      write(context, converted);
    };
  }
}

function toNumber<T>(codec: Codec<T>): (value: Json) => Json | undefined {
  return (value) => {
    const number = value === null ? codec.zero : codec.fromJson(value);
    return number === undefined ? undefined : codec.toJson(number);
  };
}
