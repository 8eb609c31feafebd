import { isNull, memberOf, parseJson, type Place, type Problems, type Yaml } from '@dataflow-host/pipeline';
import { mapOf, type Member, membersOf, yamlOf } from './yaml-parts';

/**
 * The configurations of one pipeline: the entities that it uses, and those written in the adapter's settings. Where
 * both have a name, the written members are added to the entity, as the host key is to an SFTP server.
 */
export function configurationsOf(
  entities: ReadonlyMap<string, string>,
  written: ReadonlyMap<string, Yaml>,
  pipeline: Place,
  problems: Problems,
): Map<string, Yaml> {
  const read = [...entities].flatMap(([name, json]): Member[] => {
    const entity = readEntity(name, json);
    if (entity) return [[name, entity]];
    // The parser's message would quote the text, which holds secrets.
    problems.error(pipeline, `The configuration '${name}' is not a JSON object`);
    return [];
  });
  return new Map(
    overlay(read, [...written], (entity, addition) =>
      addition.kind === 'map'
        ? mapOf(entity.place, overlay(membersOf(entity), membersOf(addition)))
        : addition,
    ),
  );
}

/** Only `attributes` is always there. The controller copies them to the top level for the types that it knows. */
function readEntity(name: string, json: string): Yaml | undefined {
  let entity: Yaml;
  try {
    entity = yamlOf(parseJson(json), { file: `configuration ${name}`, line: 1, column: 1 });
  } catch {
    return undefined;
  }
  if (entity.kind !== 'map') return undefined;
  const areSet = (members: Member[]) => members.filter(([, value]) => !isNull(value));
  const attributes = membersOf(memberOf(entity, 'attributes')).map(([key, value]): Member => [
    key.charAt(0).toLowerCase() + key.slice(1),
    value,
  ]);
  return mapOf(entity.place, overlay(areSet(membersOf(entity)), areSet(attributes)));
}

/** Names match in any letter case, and keep the spelling of `base`. */
function overlay(
  base: Member[],
  additions: Member[],
  merge = (_: Yaml, addition: Yaml) => addition,
): Member[] {
  const members = new Map(base.map((member) => [member[0].toLowerCase(), member]));
  for (const [key, value] of additions) {
    const known = members.get(key.toLowerCase());
    members.set(key.toLowerCase(), known ? [known[0], merge(known[1], value)] : [key, value]);
  }
  return [...members.values()];
}
