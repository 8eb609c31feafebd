import type { OptionForm, OptionsClass } from '@dataflow-host/pipeline';
import { factsOf, type OptionFacts } from '../../schema/option-facts';

export type Schema = Record<string, unknown>;

/** What differs between the schema behind Studio's forms and the one behind its text editor. */
export interface Dialect {
  /** The types that a text option takes. */
  readonly text: readonly string[];
  readonly innerNode: Schema;
}

/** An options class in the layout of a .NET adapter's schemas, with the `x-` keys that Studio's forms read. */
export function optionsSchema(optionsClass: OptionsClass, dialect: Dialect) {
  const options = factsOf(optionsClass).filter(({ name }) => name !== 'type');
  const required = options.filter((option) => option.required).map(({ name }) => name);
  const properties = options.map((option, order) => [option.name, propertySchema(option, order, dialect)]);
  return {
    type: 'object',
    ...(required.length > 0 && { required }),
    properties: Object.fromEntries(properties) as Record<string, Schema>,
  };
}

function propertySchema(option: OptionFacts, order: number, dialect: Dialect): Schema {
  const { type, description, defaultValue, limits, required } = option;
  const isPath = type.form.kind === 'path';
  return {
    ...formSchema(type.form, dialect, !required),
    ...limits,
    description,
    default: defaultValue,
    'x-group': isPath ? 'Paths' : 'Options',
    'x-order': order,
    'x-input': isPath ? 'jsonpath' : undefined,
  };
}

function formSchema(form: OptionForm, dialect: Dialect, isOptional = false): Schema {
  const typed = (...types: readonly string[]): Schema => {
    const all = isOptional ? ['null', ...types] : types;
    return { type: all.length === 1 ? all[0] : all };
  };
  switch (form.kind) {
    case 'text':
    case 'path':
    case 'duration':
      return typed(...dialect.text);
    case 'integer':
    case 'number':
    case 'boolean':
      return typed(form.kind);
    case 'choice': {
      // OctoMesh's samples use capitals. .NET also lists NOT_EQUALS and the like, which neither kind of adapter loads.
      const spellings = new Set(
        [...form.members, ...form.aliases].flatMap((name) => [name, name.toUpperCase()]),
      );
      return { ...typed('string'), enum: [...spellings, ...(isOptional ? [null] : [])] };
    }
    case 'list':
      return { ...typed('array'), items: formSchema(form.of, dialect) };
    case 'map':
      return { ...typed('object'), additionalProperties: formSchema(form.of, dialect) };
    case 'options':
      return { ...optionsSchema(form.of, dialect), ...typed('object') };
    case 'transformations':
      return { ...typed('array'), items: dialect.innerNode };
    default:
      return {};
  }
}
