import { UsageError } from '@dataflow-host/dataflow';
import { InvalidArgumentError, Option } from 'commander';

/** An option with its variable: `--state-dir` is also `DATAFLOW_STATE_DIR`. An empty variable counts as unset. */
export function flag(flags: string, description: string, variable?: string): Option {
  const option = new Option(flags, description);
  variable ??= `DATAFLOW_${option.name().toUpperCase().replaceAll('-', '_')}`;
  if (process.env[variable] === '') delete process.env[variable];
  if (option.required || option.optional) return option.env(variable);

  // Commander would take any value of the variable, even "false", as true.
  option.description += ` (env: ${variable})`;
  const written = process.env[variable];
  if (written === undefined) return option;
  if (!/^(?:true|false|1|0|yes|no)$/i.test(written))
    throw new UsageError(`${variable} must be true or false`);
  return option.default(/^(?:true|1|yes)$/i.test(written) !== option.negate);
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && +text >= least && +text <= most) return +text;
    throw new InvalidArgumentError(
      `Expected a whole number ${most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of at least ${least}`}.`,
    );
  };
}

export function matching(pattern: RegExp, expected: string): (text: string) => string {
  return (text) => {
    if (pattern.test(text)) return text;
    throw new InvalidArgumentError(`Expected ${expected}.`);
  };
}

/** The address of a service: with no user, query or fragment. */
export function isHttpUrl(text: string): boolean {
  return /^https?:\/\/[^\s/?#@]+(?:\/[^\s?#]*)?$/i.test(text) && URL.canParse(text);
}

export function httpUrl(text: string): string {
  if (isHttpUrl(text)) return text;
  throw new InvalidArgumentError('Expected an http:// or https:// URL.');
}

/** Gathers repeats of an option, each of which may be a list with commas. */
export function commaList(text: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...text
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean),
  ];
}
