import { capitalized, type CkAttribute, type CkStructure } from '@dataflow-host/octomesh';
import {
  DataError,
  describeJson,
  didYouMean,
  doubleText,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
} from '@dataflow-host/pipeline';
import {
  type Codec,
  codecs,
  compileDatePattern,
  DateTime,
  displayText,
  fitsDouble,
  parseIsoDate,
  parseLenientDate,
  timeSpanOf,
} from '../../values';
import { ckIdIn, memberNamed, recordOf } from './entity';
import { ckIdCodec } from './ids';

/** OctoMesh reads ISO dates in text from a document, and not in text that a pipeline spells out. */
export type Origin = 'document' | 'pipeline';

/** Gives undefined for a value that it cannot convert. */
type Conversion = (value: Exclude<Json, null>, origin: Origin, attribute: CkAttribute) => Json | undefined;

const WHOLE_NUMBER = /^\s*[+-]?\d+(?:\.0*)?\s*$|^-?\d+(?:\.\d+)?e\+?\d+$/i;
const dateText = compileDatePattern('G');

const CONVERSIONS: Partial<Record<string, Conversion>> = {
  String: toText,
  Double: (value) => by(codecs.Double, value),
  Int: (value) => (isWhole(value) ? by(codecs.Int, value) : undefined),
  Int64: (value) => (isWhole(value) ? by(codecs.Int64, value) : undefined),
  Boolean: (value) =>
    typeof value === 'string' ? codecs.Boolean.fromText(value) : codecs.Boolean.fromJson(value),
  DateTime: (value, origin) => toDate(value, origin)?.toString(),
  DateTimeOffset(value, origin) {
    const date = toDate(value, origin);
    return date && DateTime.at(date.seconds, date.ticks, '+00:00')!.toString();
  },
  TimeSpan(value) {
    if (typeof value === 'string') return codecs.TimeSpan.fromText(value);
    const ticks = isWhole(value) ? codecs.Int64.fromJson(value) : undefined;
    return ticks === undefined ? undefined : timeSpanOf(BigInt(ticks));
  },
  Enum(value, _, { members = [] }) {
    const written = value instanceof JsonNumber ? `${value.value}` : value;
    const text = typeof written === 'string' && written.trim().toLowerCase();
    const member = members.find(({ key, name }) => text === name.toLowerCase() || text === `${key}`);
    return member && JsonNumber.integer(member.key);
  },
  StringArray: eachItem(toText),
  IntArray: eachItem((item) => by(codecs.Int, item)),
  Record: toRecord,
  RecordArray: eachItem(toRecord),
};

/** As in OctoMesh, these cannot be set to null. */
const NEVER_NULL = ['Enum', 'StringArray', 'IntArray'];

/** Only the first letter of `name` may be in either case. Throws `DataError` if there is no such attribute. */
export function attributeNamed({ id, attributes }: CkStructure, name: string): CkAttribute {
  const attribute = attributes.get(name) ?? attributes.get(capitalized(name));
  if (attribute) return attribute;
  throw new DataError(
    'UNKNOWN_ATTRIBUTE',
    `${id} has no attribute '${name}'.${didYouMean(name, attributes.keys())}`,
  );
}

/** The attributes that a name such as `place.zip` leads through. */
export function attributesAlong(type: CkStructure, dottedName: string): CkAttribute[] {
  const along: CkAttribute[] = [];
  for (const name of dottedName.split('.')) {
    const outer = along.at(-1);
    if (outer && !outer.record)
      throw new DataError(
        'UNKNOWN_ATTRIBUTE',
        `'${dottedName}' leads into ${outer.name}, which is no record`,
      );
    along.push(attributeNamed(outer?.record ?? type, name));
  }
  return along;
}

/** Converts a value to the type that the model gives the attribute. Throws `DataError` if it does not fit. */
export function attributeValue(attribute: CkAttribute, value: Json, origin: Origin): Json {
  const { name, valueType, members } = attribute;
  if (value === null && !NEVER_NULL.includes(valueType)) return null;
  const convert = CONVERSIONS[valueType];
  if (!convert)
    throw new DataError(
      'NOT_SUPPORTED',
      `The attribute ${name} is a ${valueType}, which only a .NET adapter can write`,
    );
  const converted = value === null ? undefined : convert(value, origin, attribute);
  if (converted !== undefined) return converted;
  const type = members ? `Enum of ${members.map((member) => member.name).join(', ')}` : valueType;
  const found =
    value instanceof JsonArray && valueType.endsWith('Array')
      ? 'an array with an item of another type, or null'
      : describeJson(value);
  throw new DataError('WRONG_TYPE', `The attribute ${name} has the type ${type}, and cannot take ${found}`);
}

/** The attributes of a record as a document holds it. Throws `DataError` if it is of another record type. */
export function recordAttributes(attribute: CkAttribute, record: Json): JsonObject {
  const { id } = attribute.record!;
  const attributes = memberNamed(record, 'Attributes');
  const written = ckIdIn(memberNamed(record, 'CkRecordId')) ?? null;
  if (attributes instanceof JsonObject && ckIdCodec.fromJson(written) === id) return attributes;
  const found = written === null ? describeJson(record) : `one with ${describeJson(written)}`;
  throw new DataError(
    'WRONG_TYPE',
    `The attribute ${attribute.name} takes records as {CkRecordId: '${id}', Attributes: {…}}, but found ${found}`,
  );
}

function toRecord(value: Json, origin: Origin, attribute: CkAttribute): Json {
  const record = attribute.record!;
  const members = recordAttributes(attribute, value)
    .entries()
    .map(([name, member]): [string, Json] => {
      const inner = attributeNamed(record, name);
      if (inner.name !== name)
        throw new DataError('UNKNOWN_ATTRIBUTE', `Within a record, write '${name}' as '${inner.name}'`);
      const converted = attributeValue(inner, member, origin);
      // OctoMesh leaves the name of a member in a record as it is.
      return [name, inner.members && typeof member === 'string' ? member : converted];
    });
  return recordOf(record.id, JsonObject.fromEntries(members));
}

/** A date becomes the text under which a .NET adapter stores it and looks for it. */
function toText(value: Json, origin: Origin): string | undefined {
  if (value instanceof JsonNumber) return fitsDouble(value.text) ? doubleText(value.value) : value.text;
  if (typeof value === 'boolean') return displayText(value);
  if (typeof value !== 'string') return undefined;
  const date = origin === 'document' && parseIsoDate(value);
  return date ? dateText(date) : value.trim();
}

function toDate(value: Json, origin: Origin): DateTime | undefined {
  if (typeof value !== 'string') return undefined;
  return (origin === 'document' ? parseIsoDate(value) : undefined) ?? parseLenientDate(value);
}

function isWhole(value: Json): boolean {
  const text = value instanceof JsonNumber ? value.text : value;
  return typeof text === 'string' && WHOLE_NUMBER.test(text) && Number.isInteger(Number(text));
}

function by<T>(codec: Codec<T>, value: Json): Json | undefined {
  const typed = codec.fromJson(value);
  return typed === undefined ? undefined : codec.toJson(typed);
}

function eachItem(convert: Conversion): Conversion {
  return (value, origin, attribute) => {
    if (!(value instanceof JsonArray)) return undefined;
    const items = value.items.map((item) => (item === null ? undefined : convert(item, origin, attribute)));
    return items.includes(undefined) ? undefined : JsonArray.of(items as Json[]);
  };
}
