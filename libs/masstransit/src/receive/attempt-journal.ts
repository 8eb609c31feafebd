import { messageOf, within } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import { StoredText } from '../storage/stored-text';
import type { Bus } from '../bus/bus';

type Attempts = Map<string, number>;

const VERSION = 1;
const MOST_ENTRIES = 4000;
const TIMEOUT_MS = 5000;
const PAUSE_AFTER_TIMEOUT_MS = 30_000;
const logger = new Logger('MassTransit');

export function journalQueueOf(queue: string): string {
  return `${queue}::attempts`;
}

/**
 * Counts, on the broker, the runs of redelivered messages that began and never ended. Classic queues keep no
 * such count. When the journal cannot be reached it counts nothing, and the messages run all the same.
 */
export class AttemptJournal {
  private readonly stored: StoredText;
  private readonly begun = new Set<string>();
  private readonly ended = new Set<string>();
  private pausedUntil = 0;

  constructor(
    private readonly bus: Bus,
    private readonly queue: string,
  ) {
    this.stored = new StoredText(bus.receiving, bus.publisher, journalQueueOf(queue));
  }

  /** Gives each message's earlier count, and adds one where that is below `ceiling`. */
  async begin(ids: readonly string[], ceiling: number): Promise<Attempts> {
    const earlier: Attempts = new Map();
    await this.update((attempts) => {
      for (const id of ids) earlier.set(id, attempts.get(id) ?? 0);
      for (const [id, count] of earlier) {
        if (count >= ceiling) continue;
        attempts.set(id, count + 1);
        this.begun.add(id);
      }
    });
    return earlier;
  }

  /** The process has outlived the run. Written with the next update. */
  end(id: string): void {
    this.begun.delete(id);
    this.ended.add(id);
  }

  /** For when the messages go back to the queue while this process lives. */
  endAll(): void {
    for (const id of this.begun) this.end(id);
  }

  async flush(): Promise<void> {
    if (this.begun.size === 0 && this.ended.size > 0) await this.update();
  }

  private async update(change?: (attempts: Attempts) => void): Promise<void> {
    if (this.ended.size > MOST_ENTRIES) this.ended.clear();
    if (this.bus.sending.state === 'blocked' || performance.now() < this.pausedUntil) return;
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    let ended: string[] = [];
    const rewrite = (texts: string[]) => {
      const attempts = merge(texts);
      ended = [...this.ended];
      for (const id of ended) attempts.delete(id);
      change?.(attempts);
      const kept = [...attempts].slice(-MOST_ENTRIES);
      return kept.length > 0 ? JSON.stringify({ version: VERSION, attempts: kept }) : undefined;
    };
    const written = this.stored.update(rewrite, signal).then(
      () => ended.forEach((id) => this.ended.delete(id)),
      (error) => logger.debug(`Attempts on ${this.queue} are not counted: ${messageOf(error)}`),
    );
    await within(TIMEOUT_MS, written);
    if (signal.aborted) this.pausedUntil = performance.now() + PAUSE_AFTER_TIMEOUT_MS;
  }
}

/** Replicas that write at the same moment leave a text each. */
function merge(texts: string[]): Attempts {
  const merged: Attempts = new Map();
  for (const text of texts) {
    const { attempts } = JSON.parse(text) as { attempts: [string, number][] };
    for (const [id, count] of attempts) merged.set(id, Math.max(count, merged.get(id) ?? 0));
  }
  return merged;
}
