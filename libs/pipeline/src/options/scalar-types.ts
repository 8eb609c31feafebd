import { Path } from '../path/path';
import { TargetPath } from '../path/target-path';
import { didYouMean } from '../suggestions';
import type { Yaml } from '../yaml/yaml-tree';
import type { OptionForm, OptionType } from './option-type';
import { describeYaml } from './read-options';

/** An option type that reads one scalar. `parse` throws to refuse it. */
export function scalarType<T>(form: OptionForm, parse: (text: string) => T, zero?: T): OptionType<T> {
  return { form, zero, read: (yaml) => parse(scalarText(yaml)) };
}

function scalarText(yaml: Yaml): string {
  if (yaml.kind === 'scalar') return yaml.text ?? '';
  throw new Error(
    `expected a single value, but found ${describeYaml(yaml)}. Text that begins with { or [ needs quotes.`,
  );
}

/** As `type`, with a warning for a spelling that is read as in OctoMesh, but seldom meant so. */
function warningOf<T>(type: OptionType<T>, spelling: RegExp, warning: (value: T) => string): OptionType<T> {
  return {
    ...type,
    read(yaml, context) {
      const value = type.read(yaml, context);
      if (spelling.test(scalarText(yaml).trim())) context.problems.add('warning', yaml.place, warning(value));
      return value;
    },
  };
}

function refuse(written: string, expected: string): never {
  throw new Error(`'${written}' is not ${expected}`);
}

export const text = scalarType({ kind: 'text' }, (written) => written, '');

/** An OctoMesh id, in lower case. */
export const rtId = scalarType({ kind: 'text', pattern: '^(?:[0-9a-fA-F]{24})?$' }, (written) =>
  /^[\da-f]{24}$/i.test(written) ? written.toLowerCase() : refuse(written, 'an id of 24 hex digits'),
);

/** In the notations of YAML 1.1, which OctoMesh reads. */
const anyInteger = scalarType(
  { kind: 'integer' },
  (written) => {
    const [, sign, digits = ''] = /^([+-]?)(.*)$/s.exec(written.trim().replaceAll('_', ''))!;
    let size = NaN;
    if (/^0[0-7]+$/.test(digits)) size = parseInt(digits, 8);
    else if (/^(?:0|[1-9]\d*|0x[\da-fA-F]+|0b[01]+)$/.test(digits)) size = Number(digits);
    else if (/^[1-9]\d*(?::\d+)+$/.test(digits))
      size = digits.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
    if (!Number.isSafeInteger(size)) refuse(written, 'a whole number');
    return sign === '-' ? 0 - size : size;
  },
  0,
);

export const integer = warningOf(
  anyInteger,
  /^[+-]?0+[1-7][0-7]+$/,
  (value) => `A leading 0 makes a number octal, so this is ${value}`,
);

export const double = scalarType(
  { kind: 'number' },
  (written) =>
    /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(written.trim()) && Number.isFinite(Number(written))
      ? Number(written)
      : refuse(written, 'a number such as 2.5'),
  0,
);

export const boolean = scalarType(
  { kind: 'boolean' },
  (written) => {
    if (/^(?:true|y|yes|on)$/i.test(written)) return true;
    return /^(?:false|n|no|off)$/i.test(written) ? false : refuse(written, 'true or false');
  },
  false,
);

/** .NET's TimeSpan, in milliseconds. A bare number is days. */
const timeSpan = scalarType(
  { kind: 'duration' },
  (written) => {
    const parts = /^(?:(\d+)|(?:(\d+)\.)?([01]?\d|2[0-3]):([0-5]?\d)(?::([0-5]?\d(?:\.\d{1,7})?))?)$/.exec(
      written.trim(),
    );
    if (!parts) refuse(written, 'a duration written as [days.]hh:mm[:ss[.fff]], such as 00:00:10');
    const [, onlyDays, days = onlyDays ?? 0, hours = 0, minutes = 0, seconds = 0] = parts;
    return ((+days * 24 + +hours) * 60 + +minutes) * 60_000 + Math.round(+seconds * 1e7) / 1e4;
  },
  0,
);

export const duration = warningOf(
  timeSpan,
  /^0*[1-9]\d*$/,
  (value) => `A bare number is days, so this is ${value / 3_600_000} hours. Write a duration as hh:mm:ss.`,
);

/**
 * One of `members`, in any letter case or by its number. Members are numbered from `firstNumber`;
 * `aliases` maps further spellings to members.
 */
export function choice<const T extends string>(
  members: readonly T[],
  {
    aliases = {},
    firstNumber = 0,
  }: { aliases?: Readonly<Record<string, NoInfer<T>>>; firstNumber?: number } = {},
): OptionType<T> {
  const bySpelling = new Map<string, T>(
    Object.entries(aliases).map(([alias, member]) => [alias.toLowerCase(), member]),
  );
  members.forEach((member, i) =>
    bySpelling.set(member.toLowerCase(), member).set(`${firstNumber + i}`, member),
  );
  const parse = (written: string): T =>
    bySpelling.get(written.trim().toLowerCase()) ??
    refuse(written, `one of ${members.join(', ')}.${didYouMean(written, members)}`);
  return scalarType({ kind: 'choice', members, aliases: Object.keys(aliases) }, parse, bySpelling.get('0'));
}

/** A path to read from. */
export const path: OptionType<Path> = {
  form: { kind: 'path' },
  zero: Path.root,
  read(yaml, { problems }) {
    const parsed = new Path(scalarText(yaml));
    if (parsed.beyondDialect)
      problems.add('note', yaml.place, `A .NET adapter refuses ${parsed.beyondDialect} in a path`);
    return parsed;
  },
};

/** A path to write to. */
export const targetPath: OptionType<TargetPath> = {
  form: { kind: 'path' },
  zero: TargetPath.root,
  read(yaml, { problems }) {
    const parsed = new TargetPath(scalarText(yaml));
    if (/\[['"]/.test(parsed.text))
      problems.add('note', yaml.place, 'A .NET adapter cannot write to a name in brackets');
    return parsed;
  },
};
