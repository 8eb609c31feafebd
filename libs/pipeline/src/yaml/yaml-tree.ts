import type { Json } from '../document/json';
import { JsonArray } from '../document/json-array';
import { JsonNumber } from '../document/json-number';
import { JsonObject } from '../document/json-object';
import type { Place } from './problems';

/** YAML with aliases resolved and places kept. Scalars have no type: the option that reads one decides. */
export type Yaml = YamlScalar | YamlList | YamlMap;

export interface YamlScalar {
  readonly kind: 'scalar';
  readonly place: Place;
  readonly text: string | null;
  /** Written without quotes. */
  readonly isPlain: boolean;
  /** Its text could not be worked out, which is reported already. */
  readonly isFaulty?: boolean;
  /** The place in the file of a position in `text`, for a scalar that holds YAML itself. */
  readonly locate: (offset: number) => Place;
}

export interface YamlList {
  readonly kind: 'list';
  readonly place: Place;
  readonly items: readonly Yaml[];
}

export interface YamlMap {
  readonly kind: 'map';
  readonly place: Place;
  readonly entries: ReadonlyMap<string, { readonly keyPlace: Place; readonly value: Yaml }>;
}

export function isNull(yaml: Yaml): boolean {
  return yaml.kind === 'scalar' && yaml.text === null;
}

export function memberOf(yaml: Yaml | undefined, key: string): Yaml | undefined {
  return yaml?.kind === 'map' ? yaml.entries.get(key)?.value : undefined;
}

export function textOf(yaml: Yaml | undefined): string | undefined {
  return yaml?.kind === 'scalar' ? (yaml.text ?? undefined) : undefined;
}

/** With `scalars: 'typed'`, unquoted numbers and booleans become such; with `'text'` all scalars are text. */
export function yamlToJson(yaml: Yaml, scalars: 'text' | 'typed'): Json {
  if (yaml.kind === 'list') return JsonArray.of(yaml.items.map((item) => yamlToJson(item, scalars)));
  if (yaml.kind === 'map') {
    return JsonObject.fromEntries(
      [...yaml.entries].map(([key, { value }]) => [key, yamlToJson(value, scalars)]),
    );
  }
  const { text, isPlain } = yaml;
  if (text === null || scalars === 'text' || !isPlain) return text;
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return JsonNumber.parse(text) ?? text;
}
