import { type Json, JsonNumber, JsonObject, Shape } from '@dataflow-host/pipeline';

const ENTITY = new Shape([
  'RtId',
  'RtCreationDateTime',
  'RtChangedDateTime',
  'RtArchivedDateTime',
  'CkTypeId',
  'RtWellKnownName',
  'RtDisplayName',
  'RtDisplayDescription',
  'RtVersion',
  'RtState',
  'Attributes',
]);
const BLANK: Partial<Record<string, Json>> = {
  RtId: '',
  RtVersion: JsonNumber.integer(0),
  Attributes: JsonObject.empty,
};
const RECORD = new Shape(['CkRecordId', 'Attributes']);

/** An entity as OctoMesh writes it, with all its keys. Those that `memberOf` has no value for are blank. */
export function entityOf(memberOf: (key: string) => Json | undefined): JsonObject {
  return JsonObject.ofShape(
    ENTITY,
    ENTITY.keys.map((key) => memberOf(key) ?? BLANK[key] ?? null),
  );
}

export function recordOf(ckRecordId: string, attributes: JsonObject): JsonObject {
  return JsonObject.ofShape(RECORD, [ckRecordId, attributes]);
}

/** OctoMesh reads the keys of entities, updates and records in any letter case. Null counts as missing. */
export function memberNamed(object: Json | undefined, key: string): Json | undefined {
  if (!(object instanceof JsonObject)) return undefined;
  const exact = object.get(key);
  if (exact !== undefined) return exact ?? undefined;
  const lower = key.toLowerCase();
  return object.values[object.keys.findIndex((other) => other.toLowerCase() === lower)] ?? undefined;
}

/** A type's or a record's id, which may be text or an object that holds it. */
export function ckIdIn(value: Json | undefined): Json | undefined {
  return value instanceof JsonObject ? memberNamed(value, 'SemanticVersionedFullName') : value;
}
