import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  type Scalar,
} from 'yaml';
import type { Place, Problems } from './problems';
import { textOf, type Yaml, type YamlScalar } from './yaml-tree';

/** Aliases can make a small file stand for a huge or endless one. */
const MOST_ALIASED_VALUES = 100_000;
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
  return parse(text, locate, problems, lines);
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
  if (error) return problems.error(locate(error.pos[0]), `Not valid YAML: ${error.message}`);

  const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value);
  if (second)
    return problems.error(
      locate(second.range[0]),
      'A file holds one YAML document, but a second begins here',
    );
  if (!document) return problems.error(locate(0), 'There is nothing here but blanks and comments');
  try {
    return new TreeBuilder(document, text, locate).build(document.contents, 0, 0, false);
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

class TreeBuilder {
  private aliasedValues = 0;
  private readonly anchored = new Map<unknown, unknown>();

  constructor(
    private readonly document: Document,
    private readonly source: string,
    private readonly locate: Locator,
  ) {}

  build(node: unknown, parentOffset: number, depth: number, isAliased: boolean): Yaml {
    const offset = (node as Scalar | null)?.range?.[0] ?? parentOffset;
    const place = this.locate(offset);
    if (depth > DEEPEST)
      throw new Refusal(place, `YAML is nested deeper than the limit of ${DEEPEST} levels`);
    if (isAliased && ++this.aliasedValues > MOST_ALIASED_VALUES) {
      throw new Refusal(place, `Aliases stand for more than the limit of ${MOST_ALIASED_VALUES} values`);
    }
    const child = (inner: unknown): Yaml => this.build(inner, offset, depth + 1, isAliased);

    if (isAlias(node)) {
      const target = this.anchored.get(node) ?? node.resolve(this.document);
      if (!target) throw new Refusal(place, `The alias *${node.source} has no anchor before it`);
      this.anchored.set(node, target);
      return this.build(target, offset, depth + 1, true);
    }
    if (isSeq(node)) return { kind: 'list', place, items: node.items.map(child) };
    if (isMap(node)) {
      const entries = node.items.map((pair) => {
        const key = child(pair.key);
        const name = textOf(key) ?? (isScalar(pair.key) ? String(pair.key.source) : '');
        return [name, { keyPlace: key.place, value: child(pair.value) }] as const;
      });
      return { kind: 'map', place, entries: new Map(entries) };
    }
    const scalar = isScalar(node) ? node : undefined;
    const text = scalar?.source ?? '';
    const isPlain = !scalar || (scalar.type === 'PLAIN' && !scalar.tag?.endsWith(':str'));
    const locate = scalar?.type?.startsWith('BLOCK') ? this.blockLocator(offset, text) : () => place;
    return { kind: 'scalar', place, text: isPlain && NULL.test(text) ? null : text, isPlain, locate };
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
