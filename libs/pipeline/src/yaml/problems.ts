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
