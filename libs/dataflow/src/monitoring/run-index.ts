import { type PastRun } from './run-history';
import { traceIdsOf } from './tracing';

const MOST_RUNS = 20_000;
/** Of all business keys together, since one batch may have thousands. */
const MOST_CHARACTERS = 4_000_000;
const SEPARATOR = '\0';

interface Entry {
  readonly pipelineKey: string;
  readonly run: PastRun;
  /** Between separators. One text takes far less memory than a list, and keeps no document alive. */
  readonly keys: string;
}

/** The host's latest runs that have a business key or a trace, so that one thing can be followed. */
export class RunIndex {
  private readonly entries = new Array<Entry | undefined>();
  private oldest = 0;
  private next = 0;
  private characters = 0;
  /** On the clock of `performance.now`: no run that ended after this has been dropped. */
  completeSince = 0;

  add(pipelineKey: string, run: PastRun, businessKeys: readonly string[] = []): void {
    const keys = ['', ...businessKeys, ''].join(SEPARATOR);
    this.characters += keys.length;
    while (
      this.next - this.oldest === MOST_RUNS ||
      (this.characters > MOST_CHARACTERS && this.oldest < this.next)
    )
      this.dropOldest();
    this.entries[this.next++ % MOST_RUNS] = { pipelineKey, run, keys };
  }

  /** The runs with exactly this business key or trace id, oldest first. */
  find(query: string): Pick<Entry, 'pipelineKey' | 'run'>[] {
    const key = SEPARATOR + query + SEPARATOR;
    const found: Entry[] = [];
    for (let position = this.oldest; position < this.next; position++) {
      const entry = this.entries[position % MOST_RUNS]!;
      if (entry.keys.includes(key) || isInTrace(entry.run.traceParent, query)) found.push(entry);
    }
    return found;
  }

  private dropOldest(): void {
    const position = this.oldest++ % MOST_RUNS;
    const { keys, run } = this.entries[position]!;
    this.entries[position] = undefined;
    this.characters -= keys.length;
    this.completeSince = run.startedAt + run.durationMs;
  }
}

export function isInTrace(traceParent: string | undefined, traceId: string): boolean {
  return traceId.length === 32 && traceIdsOf(traceParent).traceId === traceId.toLowerCase();
}
