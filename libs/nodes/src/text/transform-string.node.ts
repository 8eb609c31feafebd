import {
  DataError,
  describeJson,
  JsonNumber,
  needed,
  type NodeScope,
  Option,
  PipelineNode,
  type Run,
  type Scalar,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import {
  eachSource,
  GuardedRegex,
  keyText,
  needingDocument,
  parseDouble,
  PerMatchSourceOptions,
  toLower,
  toUpper,
} from '../values';

const OPERATIONS = [
  'Trim',
  'TrimStart',
  'TrimEnd',
  'ToUpper',
  'ToLower',
  'SubstringFromStart',
  'SubstringFromEnd',
  'Substring',
  'RegexExtract',
] as const;

const WHITE_SPACE = /\p{White_Space}/u;

const regex = types.scalarType({ kind: 'text' }, (pattern) => new GuardedRegex(pattern, 'pipeline'));

class TransformStringOptions extends PerMatchSourceOptions {
  @Option(
    types.choice(OPERATIONS),
    'What to do. `ToUpper` and `ToLower` map one character to one, so `ß` stays.',
  )
  operation: (typeof OPERATIONS)[number] = 'Trim';

  @Option(
    types.integer,
    'For `Substring`, the first position, from 0. One outside the text gives empty text.',
  )
  startIndex = 0;

  @Option(
    types.integer,
    'The most characters to take. `SubstringFromStart` and `SubstringFromEnd` need it.',
    { needed: ({ operation }: TransformStringOptions) => operation.startsWith('SubstringFrom') },
  )
  length?: number;

  @Option(
    regex,
    "For `RegexExtract`, in .NET's syntax. No match gives null. A search that takes over a second fails the node.",
    { needed: ({ operation }: TransformStringOptions) => operation === 'RegexExtract' },
  )
  pattern?: GuardedRegex;

  @Option(types.integer, 'For `RegexExtract`, the group to take. 0 is the whole match.')
  groupIndex = 1;

  @Option(
    types.boolean,
    'For `RegexExtract`, write a number, or null if the text is none. A comma between digits needs one of the separators.',
  )
  asDecimal = false;

  @Option(types.text, 'With `asDecimal`, the thousands mark, which is removed.')
  groupSeparator?: string;

  @Option(types.text, 'With `asDecimal`, the decimal mark if it is not `.`.')
  decimalSeparator?: string;
}

type Transform = (text: string, run: Run) => Scalar;

@PipelineNode({
  type: 'TransformString@1',
  summary: 'Trims, cuts, searches or changes the case of a text in each match. Null or missing gives null.',
  options: TransformStringOptions,
})
export class TransformStringNode implements Transformation<TransformStringOptions> {
  compile(options: TransformStringOptions, scope: NodeScope<TransformStringOptions>): Step {
    const transform = compileTransform(options);
    return needingDocument(
      eachSource(options, scope, (source, { run }) =>
        source === null ? null : transform(keyText(source), run),
      ),
    );
  }
}

function compileTransform(options: TransformStringOptions): Transform {
  const { operation, startIndex } = options;
  if (options.length === undefined && operation.startsWith('SubstringFrom'))
    return () => needed<Scalar>(undefined, 'length');
  const length = Math.max(options.length ?? Infinity, 0);

  switch (operation) {
    case 'Trim':
      return (text) => trimEnd(trimStart(text));
    case 'TrimStart':
      return trimStart;
    case 'TrimEnd':
      return trimEnd;
    case 'ToUpper':
      return toUpper;
    case 'ToLower':
      return toLower;
    case 'SubstringFromStart':
      return (text) => text.slice(0, length);
    case 'SubstringFromEnd':
      return (text) => text.slice(Math.max(text.length - length, 0));
    case 'Substring':
      return (text) => (startIndex < 0 ? '' : text.slice(startIndex, startIndex + length));
    case 'RegexExtract':
      return compileExtraction(options);
  }
}

// JavaScript's own `trim` takes U+FEFF and leaves U+0085.
function trimStart(text: string): string {
  let start = 0;
  while (WHITE_SPACE.test(text.charAt(start))) start++;
  return text.slice(start);
}

function trimEnd(text: string): string {
  let end = text.length;
  while (WHITE_SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

function compileExtraction(options: TransformStringOptions): Transform {
  const { pattern, groupIndex, asDecimal, groupSeparator, decimalSeparator } = options;

  return (text, run) => {
    let found = needed(pattern, 'pattern').extract(text, groupIndex, run);
    if (!asDecimal || found === null) return found;
    if (groupSeparator) found = found.replaceAll(groupSeparator, '');
    if (decimalSeparator) found = found.replaceAll(decimalSeparator, '.');
    if (/\d,\d/.test(found)) {
      const message = `The comma in ${describeJson(found)} could be read two ways. Set decimalSeparator or groupSeparator`;
      throw new DataError('WRONG_TYPE', message);
    }
    const number = parseDouble(found) ?? NaN;
    return Number.isFinite(number) ? JsonNumber.shortest(number) : null;
  };
}
