import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { HandBackError, messageOf } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import { moveRecord, namesIn, readRecord, writeRecord } from '../state-folder/durable-file';
import type { FileSetAsideStore, StoredMessage } from '../state-folder/file-set-aside.store';

/** Runs a replayed message and then `settle`s it, or gives undefined when nothing here handles it. */
export type Redeliver = (
  key: string,
  stored: StoredMessage,
  settle: (run: () => Promise<void>) => Promise<void>,
) => Promise<void> | undefined;

const POLL_MS = 500;
const logger = new Logger('EventHub');

/** Feeds replayed files to their pipelines, oldest first. A file goes only when its run is over. */
export class ReplayWatcher {
  private readonly draining = new Set<string>();
  private readonly subscribed = new Set<string>();
  private timer?: NodeJS.Timeout;
  private lastProblem?: string;

  constructor(
    private readonly store: FileSetAsideStore,
    private readonly redeliver: Redeliver,
  ) {}

  watch(key: string): void {
    this.subscribed.add(key);
    // Polling, unlike fs.watch, works on network volumes and before the folder exists.
    this.timer ??= setInterval(() => this.scan(), POLL_MS).unref();
    this.drainSoon(key);
  }

  scan(): void {
    namesIn(this.store.replayRoot).then(
      (keys) => keys.forEach((key) => this.drainSoon(key)),
      (error) => this.report(error),
    );
  }

  close(): void {
    clearInterval(this.timer);
    this.subscribed.clear();
  }

  private drainSoon(key: string): void {
    if (!this.subscribed.has(key) || this.draining.has(key)) return;
    this.draining.add(key);
    void this.drain(key)
      .catch((error) => this.report(error))
      .finally(() => this.draining.delete(key));
  }

  private async drain(key: string): Promise<void> {
    const folder = join(this.store.replayRoot, key);
    for (const name of await namesIn(folder)) {
      const path = join(folder, name);
      const stored = await readRecord<StoredMessage>(path).catch((error) => {
        this.report(error);
        return moveRecord(path, join(this.store.folder(key), name));
      });
      if (stored) await this.redeliver(key, stored, (run) => this.settle(key, path, stored, run));
    }
  }

  private async settle(
    key: string,
    path: string,
    stored: StoredMessage,
    run: () => Promise<void>,
  ): Promise<void> {
    if (!stored.hasRun) await writeRecord(path, { ...stored, hasRun: true });
    try {
      await run();
    } catch (error) {
      if (error instanceof HandBackError) throw error;
      const place = await this.store.store(key, stored, messageOf(error), stored.id);
      logger.warn(`A replayed ${stored.kind} failed again and is set aside in ${place}: ${messageOf(error)}`);
    }
    await rm(path, { force: true });
  }

  private report(error: unknown): void {
    if (error instanceof HandBackError || messageOf(error) === this.lastProblem) return;
    this.lastProblem = messageOf(error);
    logger.error(`Replay failed: ${this.lastProblem}`);
  }
}
