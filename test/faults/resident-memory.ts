import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../bench/statistics';
import type { Host } from '../support';
import type { Findings } from './part';

const SAMPLE_MS = 250;
const STRETCHES = 5;
/** Room for the garbage collector's own swings. */
const MOST_GROWTH = 1.15;

const residentMb = (pid: number) =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;

/** Samples a host's resident memory during `work`. After two fifths, the warm-up, it must stay flat. Linux only. */
export async function watchMemory(host: Host, work: Promise<unknown>): Promise<Findings> {
  const samples: number[] = [];
  const ended = work.then(() => true);
  while (!(await Promise.race([ended, sleep(SAMPLE_MS, false)]))) {
    if (!host.running) throw host.failure('it died');
    samples.push(residentMb(host.pid));
  }
  const length = Math.floor(samples.length / STRETCHES);
  const medians = Array.from({ length: STRETCHES }, (_, index) =>
    median(samples.slice(index * length, (index + 1) * length)),
  );
  const growth = medians.at(-1)! / medians[1]!;
  return {
    rows: medians.map((mb, index) => ({ 'Fifth of the time': index + 1, 'Median resident MB': mb })),
    violations: growth <= MOST_GROWTH ? [] : [`Resident memory grew ${growth.toFixed(2)} times`],
  };
}
