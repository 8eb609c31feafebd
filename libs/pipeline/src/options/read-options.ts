import { messageOf } from '@dataflow-host/common';
import { getMetadataStorage, validateSync } from 'class-validator';
import { DataError } from '../errors';
import { closest } from '../suggestions';
import type { Place } from '../yaml/problems';
import { isNull, type Yaml, type YamlMap } from '../yaml/yaml-tree';
import type { OptionType, ReadContext } from './option-type';
import { type OptionsClass, optionsOf } from './option.decorator';

const sources = new WeakMap<object, Yaml>();
const hasLimits = new WeakMap<OptionsClass, boolean>();

/** Where an option, or else its whole mapping, was written. */
export function placeOf<T extends object>(options: T, option?: keyof T & string): Place {
  const yaml = sources.get(options)!;
  if (!option || yaml.kind !== 'map') return yaml.place;
  const key = [...yaml.entries.keys()].findLast((key) => key.toLowerCase() === option.toLowerCase());
  return key === undefined ? yaml.place : yaml.entries.get(key)!.value.place;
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
  const reported = assignOptions(options, optionsClass, yaml, context);
  for (const [name, message] of breaches(options, optionsClass)) {
    if (!reported.has(name)) context.problems.error(placeOf(options, name as keyof T & string), message);
  }
  for (const { name, needed: when } of optionsOf(optionsClass).values()) {
    if (!when || reported.has(name) || options[name as keyof T] !== undefined) continue;
    if (when === true || when(options as never))
      context.problems.add(
        'warning',
        yaml.place,
        `The option '${name}' is missing, so a run that needs it fails`,
      );
  }
  return options;
}

/** The value of an option that is declared as `needed`, at the moment when a run cannot do without it. */
export function needed<T>(value: T | undefined, option: string): T {
  if (value !== undefined) return value;
  throw new DataError('OPTION_MISSING', `The option '${option}' is missing, and this data needs it`);
}

/** The required options that are unset and the limits that are broken, each with its message. */
function* breaches(options: object, optionsClass: OptionsClass): Generator<[string, string]> {
  for (const { name, required } of optionsOf(optionsClass).values()) {
    if (required && (options as Record<string, unknown>)[name] === undefined)
      yield [name, `The option '${name}' is required`];
  }
  // class-validator searches all its classes at each call, which would be much of a load's time.
  if (!hasLimits.has(optionsClass)) hasLimits.set(optionsClass, limitsOf(optionsClass).length > 0);
  if (!hasLimits.get(optionsClass)) return;
  const settings = { forbidUnknownValues: false, stopAtFirstError: true, skipMissingProperties: true };
  for (const { property, constraints = {} } of validateSync(options, settings)) {
    for (const message of Object.values(constraints))
      yield [
        property,
        message.replace(`${property} `, (name, at) => (at ? name : `The option '${property}' `)),
      ];
  }
}

/** The class-validator rules of an options class. */
export function limitsOf(optionsClass: OptionsClass) {
  return getMetadataStorage().getTargetValidationMetadatas(optionsClass, '', false, false);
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

/** Returns the options that were misspelt or could not be read: those are reported already. */
function assignOptions(
  options: object,
  optionsClass: OptionsClass,
  yaml: YamlMap,
  context: ReadContext,
): Set<string> {
  const { problems, isLenient } = context;
  const values = options as Record<string, unknown>;
  const specs = optionsOf(optionsClass);
  const reported = new Set<string>();

  for (const [key, { keyPlace, value }] of yaml.entries) {
    const spec = isLenient
      ? [...specs.values()].find(({ name }) => name.toLowerCase() === key.toLowerCase())
      : specs.get(key);
    if (!spec) {
      if (isLenient) continue;
      const meant = closest(key, specs.keys());
      const hint = meant
        ? `Did you mean '${meant}'?`
        : `The options here are ${[...specs.keys()].join(', ')}.`;
      problems.error(keyPlace, `Unknown option '${key}'. ${hint}`);
      if (meant && !yaml.entries.has(meant)) reported.add(meant);
      continue;
    }
    const { name, type } = spec;
    if (spec.hostOnly) problems.add('note', keyPlace, `A .NET adapter does not know the option '${name}'`);
    if (isNull(value) && !type.readsNull) {
      if (values[name] !== undefined) values[name] = type.zero ?? values[name];
      continue;
    }
    const errorsBefore = problems.errorCount;
    const isFaulty = value.kind === 'scalar' && value.isFaulty;
    const read = isFaulty ? undefined : readValue(type, value, `Option '${name}'`, context);
    if (read !== undefined) values[name] = read;
    else if (isFaulty || problems.errorCount > errorsBefore) reported.add(name);
  }
  return reported;
}
