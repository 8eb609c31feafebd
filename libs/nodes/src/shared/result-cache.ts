import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';

const MOST_ENTRIES = 10_000;
const MOST_BYTES = 16 * 1024 * 1024;

/** What a node's `cacheFor` keeps. When it is full, the result that was used least recently goes. */
export class ResultCache<Result extends object> {
  private readonly results: LRUCache<string, Result>;
  private readonly loading = new Map<string, Promise<Result>>();

  /** @param bytesOf About how much memory a result takes. */
  constructor(keepMs: number, bytesOf: (result: Result) => number) {
    this.results = new LRUCache({
      ttl: Math.max(1, Math.round(keepMs)),
      maxSize: MOST_BYTES,
      sizeCalculation: (result) => Math.ceil(Math.max(bytesOf(result), MOST_BYTES / MOST_ENTRIES)),
    });
  }

  /**
   * Runs that ask for one key at the same time share one `load`, which must therefore be a single attempt.
   * A failure is neither kept nor shared, since it may be that of the run which was loading.
   */
  async get(key: string, load: () => Promise<Result>): Promise<Result> {
    const digest = hash('sha256', key, 'base64');
    const kept = this.results.get(digest);
    if (kept) return kept;
    const shared = this.loading.get(digest);
    if (shared) return shared.catch(load);

    const loading = load();
    this.loading.set(digest, loading);
    const result = await loading.finally(() => this.loading.delete(digest));
    this.results.set(digest, result);
    return result;
  }
}
