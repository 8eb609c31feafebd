import {
  DataError,
  type Json,
  JsonObject,
  NodeOptions,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  placeOf,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { asField, notAField } from '../values';

class ProjectField {
  @Option(types.path, 'The field, within each match. Names only.')
  path: Path = Path.root;

  @Option(types.boolean, 'Whether the field is kept.')
  inclusion = false;
}

class ProjectOptions extends NodeOptions {
  @Option(types.path, 'The objects to change, such as `$.items[*]`.')
  path: Path = Path.root;

  @Option(types.listOf(types.nested(ProjectField)), 'The fields to keep or to remove.')
  fields: ProjectField[] = [];

  @Option(
    types.boolean,
    'Keep only the included fields, in the order listed, and leave out those that are null.',
  )
  clear = false;
}

@PipelineNode({
  type: 'Project@1',
  summary: 'Removes the listed fields from objects or, with `clear`, all others.',
  options: ProjectOptions,
})
export class ProjectNode implements Transformation<ProjectOptions> {
  compile({ path, fields, clear }: ProjectOptions, scope: NodeScope<ProjectOptions>): Step {
    const listed = fields.filter(({ inclusion }) => inclusion === clear);
    const project = clear ? keeping(listed) : removing(listed, scope);
    const change = (match: Json): Json => (match === null ? null : project(match));
    return (context) => context.update(path, change);
  }
}

function keeping(fields: ProjectField[]): (match: Json) => Json {
  const places = fields.map(({ path }) => ({ path, target: asField(path) }));
  return (match) => {
    let kept: Json = JsonObject.empty;
    for (const { path, target } of places) {
      const value = path.first(match) ?? null;
      if (value === null) continue;
      if (!target) throw notAField(path);
      kept = target.set(kept, value);
    }
    return kept;
  };
}

function removing(fields: ProjectField[], scope: NodeScope<ProjectOptions>): (match: Json) => Json {
  for (const field of fields) {
    if (!asField(field.path)) scope.error(notAField(field.path).message, placeOf(field, 'path'));
  }
  return (match) => {
    let rest = match;
    for (const { path } of fields) {
      const before = rest;
      rest = without(rest, path.steps as readonly string[], 0);
      if (rest === before && before !== match && path.first(match) !== undefined) {
        throw new DataError(
          'BAD_TARGET',
          `Cannot remove '${path.text}': an earlier entry of 'fields' removes it already`,
        );
      }
    }
    return rest;
  };
}

function without(value: Json, names: readonly string[], position: number): Json {
  if (!(value instanceof JsonObject)) return value;
  const name = names[position]!;
  if (position === names.length - 1) return value.without(name);
  const member = value.get(name) ?? null;
  const rest = without(member, names, position + 1);
  return rest === member ? value : value.with(name, rest);
}
