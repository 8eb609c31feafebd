import { HandBackError, messageOf } from '@dataflow-host/common';
import { DataError, type NodeInfo, outlastOutage, type Run } from '@dataflow-host/pipeline';
import type { Change, Kept, KeyStore } from './key-store';
import { MemoryStore } from './memory.store';

/** How long a run that cannot wait goes on trying a store that is down. */
const PATIENCE_MS = 2000;

/** The keys of one node. A store that is down is an outage of that node. */
export class KeySpace {
  private readonly standIns = new WeakMap<Run, KeyStore>();

  /** @param store Absent for a pipeline that stands outside any DataFlow. */
  constructor(
    private readonly node: NodeInfo,
    private readonly name: string,
    private readonly store?: KeyStore,
  ) {}

  read(run: Run, keys: readonly string[]): Promise<(Kept | undefined)[]> {
    return this.patiently(run, () => this.storeFor(run).read(this.name, keys));
  }

  write(run: Run, change: Change): Promise<boolean> {
    return this.patiently(run, () => this.tryWrite(run, change));
  }

  tryWrite(run: Run, change: Change): Promise<boolean> {
    // An attempt whose answer was lost may have made this very change.
    return this.storeFor(run).write(this.name, {
      ...change,
      over: change.over && [...change.over, change.version],
    });
  }

  /** A dry run starts with no keys, or with those of its test. */
  private storeFor(run: Run): KeyStore {
    if (this.store && !run.isDryRun) return this.store;
    if (!this.standIns.has(run)) this.standIns.set(run, new MemoryStore(run.outside.keysOf?.(this.node)));
    return this.standIns.get(run)!;
  }

  private async patiently<T>(run: Run, attempt: () => Promise<T>): Promise<T> {
    const giveUpAt = run.outside.canWait ? Infinity : performance.now() + PATIENCE_MS;
    try {
      return await outlastOutage(run, this.node, attempt, () => performance.now() < giveUpAt);
    } catch (cause) {
      if (cause instanceof HandBackError) throw cause;
      const message = `The store cannot be used: ${messageOf(cause)}`;
      throw new DataError('STORE_UNAVAILABLE', message, { cause, isTransient: true });
    }
  }
}
