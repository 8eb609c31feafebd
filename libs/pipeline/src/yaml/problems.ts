import { distance } from 'fastest-levenshtein';

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Problem {
  /** An error stops the load. A note says what would not load, or would differ, on .NET. */
  readonly severity: 'error' | 'warning' | 'note';
  readonly message: string;
  readonly place: Place;
}

/** Collects all that is wrong with some files, so that a user sees it at once. */
export class Problems {
  private readonly found = new Map<string, Problem>();
  /** Counts repeats too, so a change in it tells that something just failed. */
  errorCount = 0;

  get all(): Problem[] {
    return [...this.found.values()].sort(
      ({ place: a }, { place: b }) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column,
    );
  }

  add(severity: Problem['severity'], place: Place, message: string): void {
    const problem = { severity, place, message };
    // An alias, or a file that two pipelines share, is read more than once.
    this.found.set(formatProblem(problem), problem);
    if (severity === 'error') this.errorCount++;
  }

  error(place: Place, message: string): undefined {
    this.add('error', place, message);
  }

  throwIfErrors(): void {
    if (this.errorCount > 0) throw new LoadError(this.all.filter(({ severity }) => severity === 'error'));
  }
}

/** Files that do not load. */
export class LoadError extends Error {
  override readonly name = 'LoadError';
  readonly code = 'LOAD_FAILED';

  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(formatProblem).join('\n'));
  }
}

export function formatProblem({ place, severity, message }: Problem): string {
  return `${place.file}:${place.line}:${place.column}: ${severity}: ${message}`;
}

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
