import { ANY, WORD } from './character-sets';
import {
  alternatives,
  anchor,
  backreference,
  character,
  type Fragment,
  group,
  lookaround,
  repeat,
  sequence,
} from './fragment';
import { PatternReader } from './pattern-reader';

const END_OR_LAST_NEWLINE = String.raw`(?=\n?$)`;
const ANCHORS: Record<string, string> = {
  A: '^',
  z: '$',
  Z: END_OR_LAST_NEWLINE,
  b: `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`,
  B: `(?:(?<=${WORD})(?=${WORD})|(?<!${WORD})(?!${WORD}))`,
};
const COUNTS: Record<string, [number, number]> = { '*': [0, Infinity], '+': [1, Infinity], '?': [0, 1] };
const QUANTIFIER = /(?:([*+?])|\{(\d+)(,?)(\d*)\})(\??)/y;

export interface TranslatedPattern {
  /** For the `v` flag. */
  readonly fragment: Fragment;
  /** The JavaScript names of the groups from 1, as .NET numbers them: those with a name come last. */
  readonly groups: readonly string[];
}

/** Turns .NET's syntax into JavaScript's. Throws if it is malformed or has no counterpart. */
export function translatePattern(pattern: string): TranslatedPattern {
  return new Translator(new PatternReader(pattern)).translate();
}

class Translator {
  private readonly numbered: string[] = [];
  private readonly named: string[] = [];
  private atomicGroups = 0;
  /** The letters of the inline options that are on. */
  private options = '';

  constructor(private readonly reader: PatternReader) {}

  translate(): TranslatedPattern {
    const fragment = this.alternatives();
    if (!this.reader.isAtEnd) this.reader.fail("a ')' has no '('");
    return { fragment, groups: [...this.numbered, ...this.named] };
  }

  private alternatives(): Fragment {
    const branches = [this.sequence()];
    while (this.reader.take(/\|/y)) branches.push(this.sequence());
    return alternatives(branches);
  }

  private sequence(): Fragment {
    const { reader } = this;
    const parts: Fragment[] = [];
    for (this.skipComments(); !reader.take(/(?=[|)]|$)/y); this.skipComments()) {
      if (reader.take(QUANTIFIER)) reader.fail('a quantifier has nothing to repeat');
      if (!this.takeOptions(/\(\?([imnsx]*)(?:-([imnsx]*))?\)/y)) parts.push(this.quantified(this.atom()));
    }
    return sequence(parts);
  }

  private quantified(atom: Fragment): Fragment {
    this.skipComments();
    const [quantifier, symbol, from, comma, to, lazy] = this.reader.take(QUANTIFIER) ?? [];
    if (!quantifier) return atom;
    const [least, most] = symbol ? COUNTS[symbol]! : [+from!, comma ? Number(to || Infinity) : +from!];
    if (most < least) this.reader.fail('a quantifier is in reverse order');
    return repeat(atom, least, most, lazy === '?');
  }

  private atom(): Fragment {
    const { reader, options } = this;
    if (reader.take(/\(/y)) return this.group();
    if (reader.take(/\./y)) return character(options.includes('s') ? ANY : String.raw`[^\n]`);
    if (reader.take(/\^/y)) return anchor(options.includes('m') ? String.raw`(?<![^\n])` : '^');
    if (reader.take(/\$/y))
      return anchor(options.includes('m') ? String.raw`(?![^\n])` : END_OR_LAST_NEWLINE);
    const letter = reader.take(/\\([AzZbB])/y)?.[1];
    if (letter) return anchor(ANCHORS[letter]!);

    const reference = reader.take(/\\(?:([1-9]\d*)|k[<'](\w+)[>'])/y);
    if (!reference) return character(reader.set(options.includes('i')));
    if (options.includes('i')) reader.fail('a backreference under (?i) is not supported');
    return backreference(`_${reference[1] ?? reference[2]}`);
  }

  private group(): Fragment {
    const { reader, options } = this;
    const enclose = this.opening();
    const body = this.alternatives();
    if (!reader.take(/\)/y)) reader.fail("')' is missing");
    this.options = options;
    return enclose(body);
  }

  private opening(): (body: Fragment) => Fragment {
    const { reader } = this;
    const look = reader.take(/\?<?[=!]/y)?.[0];
    if (look) return (body) => lookaround(`(${look}`, body);
    if (reader.take(/\?>/y)) {
      // JavaScript has no atomic group, but it never backtracks into a lookahead either.
      const name = `atomic${++this.atomicGroups}`;
      return (body) => group(`(?=(?<${name}>`, body, `))\\k<${name}>`);
    }
    const opening = this.plainOpening();
    return (body) => group(opening, body);
  }

  private plainOpening(): string {
    const { reader, named, numbered } = this;
    if (this.takeOptions(/\?([imnsx]*)(?:-([imnsx]*))?:/y)) return '(?:';
    const name = reader.take(/\?[<']([\p{L}_][\p{L}\d_]*)[>']/uy)?.[1];
    if (reader.take(/\?/y) && !name) reader.fail('this kind of group is unknown or not supported');
    if (!name && this.options.includes('n')) return '(?:';
    const groups = name ? named : numbered;
    groups.push(`_${name ?? numbered.length + 1}`);
    return `(?<${groups.at(-1)}>`;
  }

  private takeOptions(token: RegExp): boolean {
    const [written, on = '', off = ''] = this.reader.take(token) ?? [];
    this.options = [...(this.options + on)].filter((letter) => !off.includes(letter)).join('');
    return written !== undefined;
  }

  private skipComments(): void {
    this.reader.take(this.options.includes('x') ? /(?:\(\?#[^)]*\)|\s|#.*)*/y : /(?:\(\?#[^)]*\))*/y);
  }
}
