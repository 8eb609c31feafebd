import { messageOf } from '@dataflow-host/common';
import { interned } from '../document/shape';
import { DataError } from '../errors';
import {
  childAt,
  type DefiniteStep,
  DESCENDANTS,
  everyMember,
  membersWhere,
  type PathStep,
  slotsAt,
} from './path-step';
import { filterSelector, sliceSelector } from './rich-selector';

const DOTTED_NAME = /[^.[\]\s](?:[^.[\]]*[^.[\]\s])?/y;
const KEY = /'[^']*'|"[^"]*"|-?\d+/g;
const KEYS = new RegExp(`^(?:${KEY.source})(?:\\s*,\\s*(?:${KEY.source}))*$`);
const SLICE = /^(?:-?\d+)?:(?:-?\d+)?(?::[1-9]\d*)?$/;
const TEXT_FILTER = /^\?\(@((?:\.[\p{L}\p{N}_-]+)*)\s*==\s*('[^']*'|"[^"]*")\s*\)$/u;

export interface ParsedPath {
  readonly steps: readonly PathStep[];
  /** The first thing in the path that OctoMesh's own evaluator refuses. */
  readonly beyondDialect?: string;
}

/** Throws a `DataError` that names the place. */
export function parsePath(written: string): ParsedPath {
  return new PathParser(withRoot(written)).parse();
}

function withRoot(written: string): string {
  if (/^\$(?:$|[.[])/.test(written)) return written;
  return written === '' || /^[.[]/.test(written) ? `$${written}` : `$.${written}`;
}

class PathParser {
  private readonly steps: PathStep[] = [];
  private beyondDialect?: string;
  private at = 1;

  constructor(private readonly text: string) {}

  parse(): ParsedPath {
    while (this.at < this.text.length) {
      if (this.take('..')) {
        this.steps.push(DESCENDANTS, this.take('[') ? this.bracket() : this.name());
      } else if (this.take('.[')) this.steps.push(this.rich("'.' before '['", this.bracket()));
      else if (this.take('.')) this.steps.push(this.name());
      else if (this.take('[')) this.steps.push(this.bracket());
      else this.fail(`unexpected '${this.text[this.at]}'`);
    }
    return { steps: this.steps, beyondDialect: this.beyondDialect };
  }

  private name(): PathStep {
    DOTTED_NAME.lastIndex = this.at;
    const name = DOTTED_NAME.exec(this.text)?.[0] ?? this.fail("a name must follow '.'");
    this.at += name.length;
    return name === '*' ? this.rich("'.*'", everyMember) : interned(name);
  }

  private bracket(): PathStep {
    const end = this.closingBracket();
    const step = this.selection(this.text.slice(this.at, end).trim());
    this.at = end + 1;
    return step;
  }

  private selection(inner: string): PathStep {
    if (inner === '*') return everyMember;
    if (SLICE.test(inner)) return this.rich('a slice', sliceSelector(inner));
    if (inner.startsWith('?')) return this.filter(inner);
    if (!KEYS.test(inner)) this.fail("expected an index, a quoted name, '*', a slice or a filter after '['");

    const keys = inner
      .match(KEY)!
      .map((key): DefiniteStep => (/^['"]/.test(key) ? interned(key.slice(1, -1)) : Number(key)));
    if (keys.length > 1)
      return this.rich('a union', (container) => keys.flatMap((key) => slotsAt(container, key)));
    return inner.startsWith('-') ? this.rich('a negative index', keys[0]!) : keys[0]!;
  }

  private filter(inner: string): PathStep {
    const [, subPath, literal] = TEXT_FILTER.exec(inner) ?? [];
    if (subPath !== undefined && literal !== undefined) {
      const names = subPath.split('.').slice(1);
      const wanted = literal.slice(1, -1);
      return membersWhere((member) => names.reduce<ReturnType<typeof childAt>>(childAt, member) === wanted);
    }
    try {
      return this.rich("a filter other than == 'text'", filterSelector(inner.slice(1)));
    } catch (error) {
      return this.fail(messageOf(error));
    }
  }

  private closingBracket(): number {
    for (let at = this.at, depth = 0; at < this.text.length; at++) {
      const char = this.text[at]!;
      if (char === "'" || char === '"') {
        at = this.text.indexOf(char, at + 1);
        if (at < 0) this.fail('a quote is never closed');
      } else if (char === '[') depth++;
      else if (char === ']' && depth-- === 0) return at;
    }
    return this.fail("'[' is never closed");
  }

  private rich(feature: string, step: PathStep): PathStep {
    this.beyondDialect ??= feature;
    return step;
  }

  private take(token: string): boolean {
    const isNext = this.text.startsWith(token, this.at);
    if (isNext) this.at += token.length;
    return isNext;
  }

  private fail(reason: string): never {
    throw new DataError('BAD_PATH', `Malformed path '${this.text}': ${reason} (position ${this.at})`);
  }
}
