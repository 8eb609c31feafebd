import {
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  type Place,
  type Yaml,
  type YamlMap,
} from '@dataflow-host/pipeline';

export type Member = readonly [key: string, value: Yaml];

export function membersOf(yaml: Yaml | undefined): Member[] {
  return yaml?.kind === 'map' ? [...yaml.entries].map(([key, { value }]) => [key, value]) : [];
}

export function itemsOf(yaml: Yaml | undefined): readonly Yaml[] {
  return yaml?.kind === 'list' ? yaml.items : [];
}

/** `base` with further members, which replace those of the same name. */
export function mapOf(base: YamlMap | Place, members: readonly Member[] = []): YamlMap {
  const added = members.map(([key, value]) => [key, { keyPlace: value.place, value }] as const);
  if ('kind' in base) return { ...base, entries: new Map([...base.entries, ...added]) };
  return { kind: 'map', place: base, entries: new Map(added) };
}

/** All of it stands at one place, since nobody has written it as YAML. */
export function yamlOf(value: Json, place: Place): Yaml {
  if (value instanceof JsonArray)
    return { kind: 'list', place, items: value.items.map((item) => yamlOf(item, place)) };
  if (value instanceof JsonObject)
    return mapOf(
      place,
      value.entries().map(([key, member]) => [key, yamlOf(member, place)]),
    );
  const text = value instanceof JsonNumber ? value.text : (value?.toString() ?? null);
  return { kind: 'scalar', place, text, isPlain: typeof value !== 'string', locate: () => place };
}
