import { limitsOf, type OptionsClass, optionsOf, type OptionSpec, Path } from '@dataflow-host/pipeline';

/** In the words of JSON Schema. */
export type Limits = Record<string, unknown>;

export interface OptionFacts extends OptionSpec {
  readonly defaultValue?: string | number | boolean;
  readonly limits: Limits;
}

const LIMITS: Partial<Record<string, (argument: unknown) => Limits>> = {
  min: (minimum) => ({ minimum }),
  max: (maximum) => ({ maximum }),
  isPositive: () => ({ exclusiveMinimum: 0 }),
  isNotEmpty: () => ({ minLength: 1 }),
  minLength: (minLength) => ({ minLength }),
  maxLength: (maxLength) => ({ maxLength }),
  arrayNotEmpty: () => ({ minItems: 1 }),
  arrayMinSize: (minItems) => ({ minItems }),
  arrayMaxSize: (maxItems) => ({ maxItems }),
  // JSON Schema has no flags.
  matches: (pattern) => (pattern instanceof RegExp && !pattern.flags ? { pattern: pattern.source } : {}),
};

/** What an options class says of each option, its initial value and its class-validator limits included. */
export function factsOf(optionsClass: OptionsClass): OptionFacts[] {
  const initial = new optionsClass() as Record<string, unknown>;
  const rules = limitsOf(optionsClass);
  return [...optionsOf(optionsClass).values()].map((spec) => {
    // The limits of a duration are in milliseconds, which is not how one is written.
    const isDuration = spec.type.form.kind === 'duration';
    const limits = rules
      .filter(({ propertyName, each }) => propertyName === spec.name && !each && !isDuration)
      .flatMap(({ name = '', constraints = [] }) => Object.entries(LIMITS[name]?.(constraints[0]) ?? {}));
    const value = initial[spec.name];
    return {
      ...spec,
      defaultValue: isDuration && typeof value === 'number' ? durationText(value) : asWritten(value),
      limits: Object.fromEntries(limits),
    };
  });
}

function asWritten(value: unknown): OptionFacts['defaultValue'] {
  if (value instanceof Path) return value.text;
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
    ? value
    : undefined;
}

function durationText(milliseconds: number): string {
  const days = Math.floor(milliseconds / 86_400_000);
  return (days ? `${days}.` : '') + new Date(milliseconds).toISOString().slice(11, -1).replace('.000', '');
}
