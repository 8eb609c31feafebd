import { validateSync } from 'class-validator';
import { messageOf } from '../errors';
import { didYouMean, type Place } from '../yaml/problems';
import { isNull, type Yaml, type YamlMap } from '../yaml/yaml-tree';
import type { OptionType, ReadContext } from './option-type';
import { type OptionsClass, optionsOf } from './option.decorator';

const sources = new WeakMap<object, Yaml>();

/** Where an option, or else its whole mapping, was written. */
export function placeOf<T extends object>(options: T, option?: keyof T & string): Place {
  const yaml = sources.get(options)!;
  return (option && yaml.kind === 'map' ? yaml.entries.get(option)?.value.place : undefined) ?? yaml.place;
}

/** Fills an options class from a mapping. The result is only sound if no error was added to the problems. */
export function readOptions<T extends object>(
  optionsClass: OptionsClass<T>,
  yaml: Yaml,
  context: ReadContext,
): T {
  const options = new optionsClass();
  sources.set(options, yaml);
  if (yaml.kind !== 'map') {
    context.problems.error(yaml.place, `Expected options as 'name: value', but found ${describeYaml(yaml)}`);
    return options;
  }
  const unreadable = assignOptions(options, optionsClass, yaml, context);
  for (const { property, constraints } of validateSync(options, {
    forbidUnknownValues: false,
    stopAtFirstError: true,
  })) {
    if (unreadable.has(property)) continue;
    for (const message of Object.values(constraints ?? {})) {
      context.problems.error(placeOf(options, property as keyof T & string), message);
    }
  }
  return options;
}

/** Reads one value, turning a refusal into a problem at its place. */
export function readValue<T>(
  type: OptionType<T>,
  yaml: Yaml,
  subject: string,
  context: ReadContext,
): T | undefined {
  try {
    return type.read(yaml, context);
  } catch (error) {
    return context.problems.error(yaml.place, `${subject}: ${messageOf(error)}`);
  }
}

export function describeYaml(yaml: Yaml): string {
  if (yaml.kind === 'scalar') return yaml.text === null ? 'nothing' : 'a single value';
  return yaml.kind === 'list' ? 'a list' : 'a mapping';
}

/** Returns the options that were written but could not be read: those are reported already. */
function assignOptions(
  options: object,
  optionsClass: OptionsClass,
  yaml: YamlMap,
  context: ReadContext,
): Set<string> {
  const { problems, isLenient } = context;
  const values = options as Record<string, unknown>;
  const specs = optionsOf(optionsClass);
  const unreadable = new Set<string>();

  for (const [key, { keyPlace, value }] of yaml.entries) {
    const spec = isLenient
      ? [...specs.values()].find(({ name }) => name.toLowerCase() === key.toLowerCase())
      : specs.get(key);
    if (!spec) {
      if (!isLenient) problems.error(keyPlace, `Unknown option '${key}'.${didYouMean(key, specs.keys())}`);
      continue;
    }
    const { name, type } = spec;
    if (spec.hostOnly) problems.add('note', keyPlace, `A .NET adapter does not know the option '${name}'`);
    if (isNull(value) && !type.readsNull) {
      if (values[name] !== undefined) values[name] = type.zero ?? values[name];
      continue;
    }
    const read = readValue(type, value, `Option '${name}'`, context);
    if (read === undefined) unreadable.add(name);
    else values[name] = read;
  }
  return unreadable;
}
