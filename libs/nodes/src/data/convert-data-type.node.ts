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
import { convertColumn } from './convert-column';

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
    'What a missing value does. Without this option it converts to null, as null does. ' +
      '`Default` turns both into 0 for the number types, and `Skip` writes nothing.',
  )
  onMissing?: (typeof ON_MISSING)[number];
}

const toDouble = toNumber(codecs.Double);

/** Each gives undefined for a value that it cannot convert. */
const CONVERSIONS: Record<TargetType, (value: string | boolean | JsonNumber) => Json | undefined> = {
  String: keyText,
  Boolean(value) {
    if (typeof value === 'string') return codecs.Boolean.fromText(value);
    return value instanceof JsonNumber ? value.value !== 0 : value;
  },
  Int: toNumber(codecs.Int),
  Int64: toNumber(codecs.Int64),
  Double(value) {
    const text = value instanceof JsonNumber ? value.text : value;
    return (typeof text === 'string' && JsonNumber.doubleOfDecimal(text)) || toDouble(value);
  },
  DateTime: (value) => (typeof value === 'string' ? parseLenientDate(value)?.toString() : undefined),
};

const ZEROS: Partial<Record<TargetType, Json>> = {
  Int: JsonNumber.integer(0),
  Int64: JsonNumber.integer(0),
  Double: JsonNumber.double(0),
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
    const zero = valueType && ZEROS[valueType];
    const forNull = (onMissing === 'Default' && zero) || null;
    if (zero && onMissing !== 'Default') {
      const subject = onMissing ? 'null' : 'a missing or null value';
      scope.noteForDotnet(`A .NET adapter converts ${subject} to 0; here it becomes null`, 'valueType');
    }

    const step: Step = (context) => {
      if (context.isNull) return write(context, null);
      const value = context.read(path);
      if (value === undefined && onMissing === 'Skip') return;
      if (value === undefined && onMissing === 'Fail') throw notSet(path);
      if (isContainer(value)) throw wrongType(path, value, 'a single value');
      const conversion = needed(convert, 'valueType');
      const converted = value === undefined || value === null ? forNull : conversion(value);
      if (converted === undefined) throw wrongType(path, value, codecs[valueType!].expected);
      write(context, converted);
    };
    return Object.assign(step, { overTable: convertColumn(options, forNull === null) });
  }
}

function toNumber<T>(codec: Codec<T>): (value: Json) => Json | undefined {
  return (value) => {
    const number = codec.fromJson(value);
    return number === undefined ? undefined : codec.toJson(number);
  };
}
