import { ANY, overlap } from './character-sets';

/** The most ways to go on that a backtracking search may try, for text of a given length. */
export type Ways = (length: number) => number;

/** A part of a pattern. `next` holds the sets of characters that may follow it. */
export interface Fragment {
  /** In JavaScript's syntax. */
  readonly source: string;
  /** The sets of characters that a match may go on with from the fragment's start. */
  starts(next: readonly string[]): readonly string[];
  /** A choice counts only if the next character does not settle it. */
  ways(next: readonly string[]): Ways;
}

const oneWay = (): Ways => () => 1;

export function character(set: string): Fragment {
  return { source: set, starts: () => [set], ways: oneWay };
}

export function anchor(source: string): Fragment {
  return { source, starts: (next) => next, ways: oneWay };
}

export function backreference(group: string): Fragment {
  return { source: `\\k<${group}>`, starts: () => [ANY], ways: () => (length) => length };
}

/** @param opening Such as `(?:` or `(?<name>`. */
export function group(opening: string, body: Fragment, closing = ')'): Fragment {
  return { ...body, source: `${opening}${body.source}${closing}` };
}

export function lookaround(opening: string, body: Fragment): Fragment {
  return {
    source: `(?:${opening}${body.source}))`,
    starts: () => [ANY],
    ways() {
      // A lookbehind runs backwards, which the sets do not describe, so its repeats have no known bound.
      if (opening.includes('<') && /[,|]/.test(body.source)) return () => Infinity;
      const inner = body.ways([]);
      return (length) => inner(length) * length;
    },
  };
}

export function sequence(parts: readonly Fragment[]): Fragment {
  return {
    source: parts.map(({ source }) => source).join(''),
    starts: (next) => parts.reduceRight((after, part) => [...new Set(part.starts(after))], next),
    ways(next) {
      let after = next;
      const all = parts.toReversed().map((part) => {
        const ways = part.ways(after);
        after = [...new Set(part.starts(after))];
        return ways;
      });
      return (length) => all.reduce((product, ways) => product * ways(length), 1);
    },
  };
}

export function alternatives(branches: readonly Fragment[]): Fragment {
  return {
    source: branches.map(({ source }) => source).join('|'),
    starts: (next) => branches.flatMap((branch) => branch.starts(next)),
    ways(next) {
      const starts = branches.map((branch) => branch.starts(next));
      const isOpen = starts.some((own, i) => overlap(own, starts.slice(0, i).flat()));
      const all = branches.map((branch) => branch.ways(next));
      return (length) =>
        all.reduce((most, ways) => (isOpen ? most + ways(length) : Math.max(most, ways(length))), 0);
    },
  };
}

export function repeat(body: Fragment, least: number, most: number, isLazy: boolean): Fragment {
  return {
    source: `(?:${body.source}){${least},${most === Infinity ? '' : most}}${isLazy ? '?' : ''}`,
    starts: (next) => (least === 0 ? [...body.starts(next), ...next] : body.starts(next)),
    ways(next) {
      const again = body.starts(next);
      const inner = body.ways(most > 1 ? [...again, ...next] : next);
      const isOpen = most > least && overlap(again, next);
      return (length) => {
        const rounds = Math.min(most, least + length);
        return inner(length) ** rounds * (isOpen ? rounds - least + 1 : 1);
      };
    },
  };
}
