import {
  canonicalCkId,
  capitalized,
  type CkAttribute,
  type CkStructure,
  type CkType,
} from '@dataflow-host/octomesh';
import { type Json, JsonArray, JsonNumber, JsonObject } from '@dataflow-host/pipeline';
import { DateTime, parseIsoDate } from '../../values';
import { entityOf, recordOf } from '../documents/entity';

export function at(value: Json | undefined, ...keys: string[]): Json | undefined {
  return keys.reduce((outer, key) => (outer instanceof JsonObject ? outer.get(key) : undefined), value);
}

export function listAt(value: Json | undefined, ...keys: string[]): readonly Json[] {
  const list = at(value, ...keys);
  return list instanceof JsonArray ? list.items : [];
}

export function typeIdOf(item: Json): string {
  return canonicalCkId(at(item, 'ckTypeId') as string);
}

/** Gives an entity of the API the form in which a .NET adapter reads it from the database. */
export function entityFrom(item: Json, type: CkType): JsonObject {
  const members: Partial<Record<string, Json>> = {
    RtId: at(item, 'rtId'),
    RtCreationDateTime: inUtc(at(item, 'rtCreationDateTime')),
    RtChangedDateTime: inUtc(at(item, 'rtChangedDateTime')),
    CkTypeId: type.id,
    RtWellKnownName: at(item, 'rtWellKnownName'),
    RtVersion: at(item, 'rtVersion'),
    Attributes: attributesFrom(listAt(item, 'attributes', 'items'), type),
  };
  return entityOf((key) => members[key]);
}

/** The API lists every attribute of the model, with null for those that were never set. */
function attributesFrom(items: readonly Json[], structure: CkStructure | undefined): JsonObject {
  return JsonObject.fromEntries(
    items.flatMap((item): [string, Json][] => {
      const name = capitalized(at(item, 'attributeName') as string);
      const value = at(item, 'value') ?? null;
      return value === null ? [] : [[name, valueFrom(value, structure?.attributes.get(name))]];
    }),
  );
}

/** @param attribute Unknown within a record of a derived type. */
function valueFrom(value: Json, attribute: CkAttribute | undefined): Json {
  if (value instanceof JsonArray) return JsonArray.of(value.items.map((item) => valueFrom(item, attribute)));
  const recordId = at(value, 'ckRecordId');
  if (typeof recordId === 'string')
    return recordOf(canonicalCkId(recordId), attributesFrom(listAt(value, 'attributes'), attribute?.record));
  if (attribute?.valueType === 'Double' && value instanceof JsonNumber) return JsonNumber.double(value.value);
  return attribute?.valueType === 'DateTime' ? inUtc(value) : value;
}

/** The repository's dates are in UTC, whether they say so or not. */
export function inUtc(value: Json | undefined): Json {
  const date = typeof value === 'string' ? parseIsoDate(value) : undefined;
  return date ? DateTime.at(date.seconds, date.ticks, 'Z')!.toString() : (value ?? null);
}
