import {
  type DataContext,
  DataError,
  describeJson,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  type Path,
  Shape,
} from '@dataflow-host/pipeline';
import { type Codec, realIdsIn, wrongType } from '../../values';
import { ckIdIn, entityOf, memberNamed } from './entity';
import { ckIdCodec, rtIdCodec } from './ids';

/** In the order of their numbers as `updateKind`, and as what the lookups write. */
export const UPDATE_KINDS = ['Insert', 'Update', 'Delete'] as const;
export type UpdateKind = (typeof UPDATE_KINDS)[number];
/** The same kinds, numbered otherwise, as `ModOption` of an entity update. */
const MOD_OPTIONS = ['Insert', 'Delete', 'Update'] as const;
export const ASSOCIATION_KINDS = ['Create', 'Delete'] as const;

const ENTITY_UPDATE = new Shape(['RtEntity', 'RtId', 'CkTypeId', 'ModOption']);

export interface EntityUpdate {
  readonly kind: UpdateKind;
  readonly ckTypeId: string;
  readonly rtId?: string;
  readonly entity?: JsonObject;
}

export interface EntityId {
  readonly ckTypeId: string;
  readonly rtId: string;
}

export interface AssociationUpdate {
  readonly kind: (typeof ASSOCIATION_KINDS)[number];
  readonly origin: EntityId;
  readonly target: EntityId;
  readonly roleId: string;
}

/** Reads a member of an enumeration by its name in any case, or by its number. */
export function choiceCodec<const T extends string>(members: readonly T[], firstNumber = 0): Codec<T> {
  const fromText = (text: string): T | undefined =>
    members.find((member, index) =>
      [member.toLowerCase(), `${firstNumber + index}`].includes(text.trim().toLowerCase()),
    );
  return {
    expected: `one of ${members.map((member, index) => `${member} (${firstNumber + index})`).join(', ')}`,
    fromJson(value) {
      const text = value instanceof JsonNumber ? value.text : value;
      return typeof text === 'string' ? fromText(text) : undefined;
    },
    fromText,
    toJson: (member) => JsonNumber.integer(firstNumber + members.indexOf(member)),
    key: (member) => member,
  };
}

export const updateKindCodec = choiceCodec(UPDATE_KINDS);
export const associationKindCodec = choiceCodec(ASSOCIATION_KINDS);
const modOptionCodec = choiceCodec(MOD_OPTIONS);

export function entityUpdateJson({ kind, ckTypeId, rtId, entity }: EntityUpdate): JsonObject {
  return JsonObject.ofShape(ENTITY_UPDATE, [
    entity ?? null,
    rtId ?? null,
    ckTypeId,
    modOptionCodec.toJson(kind),
  ]);
}

export function associationUpdateJson({ kind, origin, target, roleId }: AssociationUpdate): JsonObject {
  const end = ({ ckTypeId, rtId }: EntityId): JsonObject => JsonObject.of({ CkTypeId: ckTypeId, RtId: rtId });
  return JsonObject.of({
    Origin: end(origin),
    Target: end(target),
    RoleId: roleId,
    ModOption: associationKindCodec.toJson(kind),
  });
}

export function attributesOf({ entity }: EntityUpdate): JsonObject {
  return (entity?.get('Attributes') ?? JsonObject.empty) as JsonObject;
}

export function readEntityUpdates(context: DataContext, path: Path | undefined): EntityUpdate[] {
  return readEach(context, path, (item) => {
    const kind = optional(item, 'ModOption', modOptionCodec) ?? 'Insert';
    const written = memberNamed(item, 'RtEntity');
    const entity = written instanceof JsonObject ? entityOf((key) => memberNamed(written, key)) : undefined;
    if (kind !== 'Delete' && !(entity?.get('Attributes') instanceof JsonObject))
      throw new Error('needs an RtEntity, with an object as its Attributes');
    const ckTypeId = optional(item, 'CkTypeId', ckIdCodec) ?? required(entity, 'CkTypeId', ckIdCodec);
    const rtId = optional(item, 'RtId', rtIdCodec) || optional(entity, 'RtId', rtIdCodec) || undefined;
    if (kind !== 'Insert' && !rtId) throw new Error('has no RtId');
    return { kind, ckTypeId, rtId, entity };
  });
}

export function readAssociationUpdates(context: DataContext, path: Path | undefined): AssociationUpdate[] {
  const end = (item: Json, key: string): EntityId => {
    const entity = memberNamed(item, key);
    const rtId = optional(entity, 'RtId', rtIdCodec);
    if (!rtId) throw new Error(`has no ${key} with an RtId`);
    return { ckTypeId: required(entity, 'CkTypeId', ckIdCodec), rtId };
  };
  return readEach(context, path, (item) => ({
    kind: optional(item, 'ModOption', associationKindCodec) ?? 'Create',
    origin: end(item, 'Origin'),
    target: end(item, 'Target'),
    roleId: required(item, 'RoleId', ckIdCodec),
  }));
}

/** @param read Throws an error whose message completes "The update …". */
function readEach<T>(context: DataContext, path: Path | undefined, read: (item: JsonObject) => T): T[] {
  const list = path && context.read(path);
  if (!path || list === undefined || list === null) return [];
  if (!(list instanceof JsonArray)) throw wrongType(path, list, 'an array of updates');
  return list.items.map((item, index) => {
    try {
      if (item instanceof JsonObject) return read(realIdsIn(item, context.run) as JsonObject);
      throw new Error(`is ${describeJson(item)}, not an object`);
    } catch (error) {
      throw new DataError('BAD_UPDATE', `The update at '${path.text}[${index}]' ${(error as Error).message}`);
    }
  });
}

function optional<T>(object: Json | undefined, key: string, codec: Codec<T>): T | undefined {
  const value = ckIdIn(memberNamed(object, key));
  const typed = value === undefined ? undefined : codec.fromJson(value);
  if (value !== undefined && typed === undefined)
    throw new Error(`has ${describeJson(value)} as its ${key}, which must be ${codec.expected}`);
  return typed;
}

function required<T>(object: Json | undefined, key: string, codec: Codec<T>): T {
  const value = optional(object, key, codec);
  if (value === undefined) throw new Error(`has no ${key}`);
  return value;
}
