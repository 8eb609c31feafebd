import type { Run } from '@dataflow-host/pipeline';
import type { QueryResult } from './postgres-query';

const MOST_BYTES = 16 * 1024 * 1024;
const BYTES_PER_ENTRY = 200;

type Lookup = QueryResult | Promise<QueryResult>;

const byRun = new WeakMap<Run, RunLookups>();

/** What the loops of one run have looked up, so that a repeated key costs no second round trip. */
export class RunLookups {
  private readonly results = new Map<string, Lookup>();
  private bytes = 0;

  static of(run: Run): RunLookups {
    let lookups = byRun.get(run);
    if (!lookups) byRun.set(run, (lookups = new RunLookups()));
    return lookups;
  }

  /** A run that has written to the database must see what it wrote. */
  static forget(run: Run): void {
    byRun.delete(run);
  }

  /** Returns a promise only if the result is not at hand. */
  get(key: string, load: () => Promise<QueryResult>): Lookup {
    const { results } = this;
    const known = results.get(key);
    if (known) return known;
    if (this.bytes > MOST_BYTES) {
      results.clear();
      this.bytes = 0;
    }
    const loading = load();
    results.set(key, loading);
    loading.then(
      (result) => {
        results.set(key, result);
        this.bytes += BYTES_PER_ENTRY + key.length + result.bytes;
      },
      () => results.delete(key),
    );
    return loading;
  }
}
