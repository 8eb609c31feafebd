import type { Step } from '../run/step';
import type { Json } from '../document/json';
import { type Yaml, yamlToJson } from '../yaml/yaml-tree';
import type { OptionType } from './option-type';
import type { OptionsClass } from './option.decorator';
import { describeYaml, readOptions, readValue } from './read-options';

/** OctoMesh's free value: always text, or lists and maps of text. */
export const freeValue: OptionType<Json> = {
  form: { kind: 'any' },
  read: (yaml) => yamlToJson(yaml, 'text'),
};

/** Any value, with unquoted numbers and booleans read as such. */
export const json: OptionType<Json> = { form: { kind: 'any' }, read: (yaml) => yamlToJson(yaml, 'typed') };

/** The YAML itself, to be read later. */
export const rawYaml: OptionType<Yaml> = { form: { kind: 'any' }, read: (yaml) => yaml };

/** A list of nodes, which arrives compiled into one step. */
export const transformations: OptionType<Step> = {
  form: { kind: 'transformations' },
  read: (yaml, context) => context.compileBody!(yaml),
};

/** As `type`, where a written null leaves the option's default in place. */
export function orDefault<T>(type: OptionType<T>): OptionType<T> {
  return { ...type, zero: undefined };
}

export function nested<T extends object>(optionsClass: OptionsClass<T>): OptionType<T> {
  return {
    form: { kind: 'options', of: optionsClass },
    read: (yaml, context) => readOptions(optionsClass, yaml, context),
  };
}

export function listOf<T>(type: OptionType<T>): OptionType<T[]> {
  return {
    form: { kind: 'list', of: type.form },
    read(yaml, context) {
      if (yaml.kind !== 'list') throw new Error(`expected a list, but found ${describeYaml(yaml)}`);
      return yaml.items
        .map((item, i) => readValue(type, item, `Item ${i + 1}`, context))
        .filter((item) => item !== undefined);
    },
  };
}

export function mapOf<T>(type: OptionType<T>): OptionType<Map<string, T>> {
  return {
    form: { kind: 'map', of: type.form },
    read(yaml, context) {
      if (yaml.kind !== 'map') throw new Error(`expected a mapping, but found ${describeYaml(yaml)}`);
      const values = new Map<string, T>();
      for (const [key, entry] of yaml.entries) {
        const value = readValue(type, entry.value, `'${key}'`, context);
        if (value !== undefined) values.set(key, value);
      }
      return values;
    },
  };
}
