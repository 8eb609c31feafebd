import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ignore, pause } from '@dataflow-host/common';
import { stampOf, type Stamps, yamlFilesAt } from '../definition/yaml-files';

const SHORTEST_REST_MS = 200;
/** Keeps the watching of a folder with many data files to a hundredth of a core. */
const REST_PER_LOOK = 100;
const LONGEST_REST_MS = 3000;

/**
 * Notices when the files differ from those that were loaded. It looks at them again and again, since the
 * system's notifications stay with a folder that has been replaced, or that a symbolic link used to lead to.
 */
export class FileWatcher {
  loaded: Stamps = new Map();
  private readonly closed = new AbortController();

  constructor(
    private readonly paths: readonly string[],
    private readonly onChange: () => Promise<void>,
  ) {}

  async watch(): Promise<void> {
    const { signal } = this.closed;
    let before: Stamps | undefined;
    while (!signal.aborted) {
      const startedAt = performance.now();
      const now = this.look();
      const restMs = Math.min((performance.now() - startedAt) * REST_PER_LOOK, LONGEST_REST_MS);
      // An editor saves in several steps, so the files must look the same twice.
      if (!isDeepStrictEqual(now, this.loaded) && isDeepStrictEqual(now, before)) {
        this.loaded = now;
        await this.onChange();
      }
      before = now;
      await pause(Math.max(restMs, SHORTEST_REST_MS), signal);
    }
  }

  close(): void {
    this.closed.abort();
  }

  private look(): Stamps {
    const found = this.paths.flatMap((path) => yamlFilesAt(path, ignore)).map((file) => resolve(file));
    return new Map([...new Set([...this.loaded.keys(), ...found])].map((file) => [file, stampOf(file)]));
  }
}
