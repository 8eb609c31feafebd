import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { ResourceUse } from '@dataflow-host/octomesh';

const THREADS = '/proc/self/task';

/** Measures this process for Studio's charts. */
export class ResourceMeter {
  private last = { cpuMs: 0, at: 0 };

  /** The CPU's share is that since the last call. */
  measure(): ResourceUse {
    const { user, system } = process.cpuUsage();
    const { last } = this;
    const now = (this.last = { cpuMs: (user + system) / 1000, at: performance.now() });
    const { rss, heapUsed } = process.memoryUsage();
    return {
      cpuPercent: Math.min(
        100,
        (100 * (now.cpuMs - last.cpuMs)) / (now.at - last.at) / availableParallelism(),
      ),
      workingSetBytes: rss,
      gcHeapBytes: heapUsed,
      threadCount: existsSync(THREADS) ? readdirSync(THREADS).length : 1,
    };
  }
}

/** Studio has one chart for an adapter: the mean of the replicas' CPU, and the sums of the rest. */
export function combinedUse(uses: readonly ResourceUse[]): ResourceUse {
  const sum = (key: keyof ResourceUse): number => uses.reduce((total, use) => total + use[key], 0);
  return {
    cpuPercent: sum('cpuPercent') / uses.length,
    workingSetBytes: sum('workingSetBytes'),
    gcHeapBytes: sum('gcHeapBytes'),
    threadCount: sum('threadCount'),
  };
}
