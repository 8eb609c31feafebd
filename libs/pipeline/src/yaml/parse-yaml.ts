import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import type { Place, Problems } from './problems';
import { explainSyntaxError, MISPLACED_NO_BREAK, USE_BLANKS } from './syntax-error';
import { textOf, type Yaml, type YamlMap, type YamlScalar } from './yaml-tree';

/** Aliases can make a small file stand for a huge or endless one. */
const MOST_ALIASED_VALUES = 100_000;
const MOST_ALIASED_CHARACTERS = 16_000_000;
const DEEPEST = 200;
const NULL = /^(?:~|null|Null|NULL|)$/;

type Locator = (offset: number) => Place;

/** Returns undefined, with the reasons in `problems`, if the text is not YAML. */
export function parseYaml(text: string, file: string, problems: Problems): Yaml | undefined {
  const lines = new LineCounter();
  const locate: Locator = (offset) => {
    const { line, col } = lines.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  // YAML takes a lone CR as a line break, and the library does not.
  return parse(text.replace(/\r(?!\n)/g, '\n'), locate, problems, lines);
}

/** Parses YAML that stands as text within other YAML. Places are those in the outer file. */
export function parseEmbeddedYaml(scalar: YamlScalar, problems: Problems): Yaml | undefined {
  return parse(scalar.text ?? '', scalar.locate, problems);
}

function parse(
  text: string,
  locate: Locator,
  problems: Problems,
  lineCounter?: LineCounter,
): Yaml | undefined {
  const documents = parseAllDocuments(text, {
    schema: 'failsafe',
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
  // Later errors mostly follow from the first.
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) {
    const { offset, message } = explainSyntaxError(error, text);
    return problems.error(locate(offset), message);
  }

  const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value);
  if (second)
    return problems.error(
      locate(second.range[0]),
      'A file holds one YAML document, but a second begins here',
    );
  if (!document) return problems.error(locate(0), 'There is nothing here but blanks and comments');
  try {
    return new TreeBuilder(text, locate, problems).build(document.contents, 0, 0, false);
  } catch (refusal) {
    if (refusal instanceof Refusal) return problems.error(refusal.place, refusal.message);
    throw refusal;
  }
}

class Refusal extends Error {
  constructor(
    readonly place: Place,
    message: string,
  ) {
    super(message);
  }
}

/** For a key or a list item, which such a space would turn into mere text. */
function withoutNoBreak(yaml: Yaml): Yaml {
  const isMisread = yaml.kind === 'scalar' && yaml.isPlain && MISPLACED_NO_BREAK.test(yaml.text ?? '');
  if (isMisread) throw new Refusal(yaml.place, USE_BLANKS);
  return yaml;
}

class TreeBuilder {
  private aliasedValues = 0;
  private aliasedCharacters = 0;
  private readonly anchors = new Map<string, unknown>();
  /** By alias, since an anchor's name may be given again later. */
  private readonly targets = new Map<unknown, unknown>();

  constructor(
    private readonly source: string,
    private readonly locate: Locator,
    private readonly problems: Problems,
  ) {}

  build(node: unknown, parentOffset: number, depth: number, isAliased: boolean): Yaml {
    const { range, anchor, tag } = (node ?? {}) as Partial<Scalar>;
    const offset = range?.[0] ?? parentOffset;
    const place = this.locate(offset);
    if (depth > DEEPEST)
      throw new Refusal(place, `YAML is nested deeper than the limit of ${DEEPEST} levels`);
    if (isAliased && ++this.aliasedValues > MOST_ALIASED_VALUES) {
      throw new Refusal(place, `Aliases stand for more than the limit of ${MOST_ALIASED_VALUES} values`);
    }
    if (tag && /^!./.test(tag))
      throw new Refusal(
        place,
        'YAML reads a word that begins with ! as a tag and would drop it. Put the value in quotes.',
      );
    if (anchor && !isAliased) this.anchors.set(anchor, node);
    const child = (inner: unknown): Yaml => this.build(inner, offset, depth + 1, isAliased);

    if (isAlias(node)) {
      const target = this.targets.get(node) ?? this.anchors.get(node.source);
      if (!target)
        throw new Refusal(
          place,
          'This alias has no anchor before it. If it is text that begins with *, put it in quotes.',
        );
      this.targets.set(node, target);
      return this.build(target, offset, depth + 1, true);
    }
    if (isSeq(node)) return { kind: 'list', place, items: node.items.map(child).map(withoutNoBreak) };
    if (isMap(node)) return { kind: 'map', place, entries: this.entries(node, child) };
    const scalar = isScalar(node) ? node : undefined;
    const text = scalar?.source ?? '';
    if (isAliased && (this.aliasedCharacters += text.length) > MOST_ALIASED_CHARACTERS) {
      throw new Refusal(
        place,
        `Aliases stand for more than the limit of ${MOST_ALIASED_CHARACTERS} characters`,
      );
    }
    const isPlain = !scalar || (scalar.type === 'PLAIN' && !scalar.tag?.endsWith(':str'));
    const locate = scalar?.type?.startsWith('BLOCK') ? this.blockLocator(offset, text) : () => place;
    return { kind: 'scalar', place, text: isPlain && NULL.test(text) ? null : text, isPlain, locate };
  }

  private entries(map: YAMLMap, child: (node: unknown) => Yaml): YamlMap['entries'] {
    const entries = new Map<string, { keyPlace: Place; value: Yaml }>();
    for (const pair of map.items) {
      const key = withoutNoBreak(child(pair.key));
      const name = textOf(key) ?? (isScalar(pair.key) ? String(pair.key.source) : '');
      const earlier = entries.get(name)?.keyPlace;
      if (earlier) {
        const hint = name === 'type' ? " A new node begins with '- '." : '';
        this.problems.add(
          'warning',
          key.place,
          `'${name}' is repeated, so the one in line ${earlier.line} is ignored.${hint}`,
        );
      }
      entries.set(name, { keyPlace: key.place, value: child(pair.value) });
    }
    return entries;
  }

  /** A block scalar differs from its source only in blanks, so its nth other character is the source's nth. */
  private blockLocator(header: number, text: string): Locator {
    let sourceOffsets: number[] | undefined;
    const align = (): number[] => {
      let at = this.source.indexOf('\n', header);
      return text.split('').map((char) => {
        if (/\s/.test(char)) return at;
        at = this.source.indexOf(char, at) + 1;
        return at - 1;
      });
    };
    return (offset) => this.locate((sourceOffsets ??= align())[offset] ?? sourceOffsets.at(-1) ?? header);
  }
}
