import type { OptionType } from './option-type';

export type OptionsClass<T extends object = object> = new () => T;

export interface OptionTraits {
  /** Only for an option without which no run could succeed. */
  readonly required?: boolean;
  /**
   * For an option that only some data calls for, always or with certain other options. Without it the
   * pipeline loads with a warning, and the node reads it through `needed`.
   */
  readonly needed?: true | ((options: never) => boolean);
  /** A .NET adapter does not know the option. */
  readonly hostOnly?: boolean;
}

export interface OptionSpec extends OptionTraits {
  readonly name: string;
  readonly type: OptionType<unknown>;
  readonly description: string;
}

const ownSpecs = new WeakMap<object, OptionSpec[]>();
const allSpecs = new WeakMap<OptionsClass, ReadonlyMap<string, OptionSpec>>();

/**
 * Declares a property as a YAML option. The property's initial value is the default, and any
 * class-validator decorators beside this one are checked at load if it has a value.
 */
export function Option(
  type: OptionType<unknown>,
  description: string,
  traits: OptionTraits = {},
): PropertyDecorator {
  return (prototype, property) => {
    const spec = { name: String(property), type, description, ...traits };
    ownSpecs.set(prototype, [...(ownSpecs.get(prototype) ?? []), spec]);
  };
}

/** The options of a class by name, inherited ones first. */
export function optionsOf(optionsClass: OptionsClass): ReadonlyMap<string, OptionSpec> {
  if (!allSpecs.has(optionsClass)) allSpecs.set(optionsClass, gatherSpecs(optionsClass));
  return allSpecs.get(optionsClass)!;
}

function gatherSpecs(optionsClass: OptionsClass): Map<string, OptionSpec> {
  const specs: OptionSpec[] = [];
  for (
    let prototype: unknown = optionsClass.prototype;
    prototype;
    prototype = Object.getPrototypeOf(prototype)
  ) {
    specs.unshift(...(ownSpecs.get(prototype) ?? []));
  }
  return new Map(specs.map((spec) => [spec.name, spec]));
}
