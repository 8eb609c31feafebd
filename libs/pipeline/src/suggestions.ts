import { distance } from 'fastest-levenshtein';

/** ` Did you mean 'x'?` if a candidate is close to `word`, else nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const best = closest(word, candidates);
  return best === undefined ? '' : ` Did you mean '${best}'?`;
}

/** The nearest candidate among those that begin with `word` or are a few edits from it. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  let best: string | undefined;
  const mostEdits = word.length < 4 ? 1 : Math.max(2, Math.floor(word.length / 3));
  let bestDistance = Infinity;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    const edits = distance(typed, known);
    const isClose =
      (edits <= mostEdits && edits < known.length) || (typed.length > 2 && known.startsWith(typed));
    if (isClose && edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}
