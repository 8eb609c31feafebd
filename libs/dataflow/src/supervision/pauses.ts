import { backOffMs, ignore, messageOf, pause as sleep, within } from '@dataflow-host/common';
import { type PauseStore, type PipelineAddress, pipelineKey } from '@dataflow-host/event-hub';
import { Logger } from '@nestjs/common';
import type { PipelineSupervisor } from './pipeline-supervisor';

/** How long a deployment waits to learn which of its new pipelines are paused. */
const LEARN_MS = 1500;
const POLL_MS = 500;
const FIRST_RETRY_MS = 25;
const LONGEST_RETRY_MS = 1000;

/** Keeps the pipelines of this process paused or running, as the store says. */
export class Pauses {
  /** By pipeline key: what was asked for here and is not stored yet. It wins over the store. */
  readonly unsaved = new Map<string, { readonly address: PipelineAddress; readonly isPaused: boolean }>();
  /** Why the last attempt to store them failed. */
  problem?: string;
  /** Called when the store has changed. */
  onSaved?: (address: PipelineAddress, isPaused: boolean) => void;
  private readonly closed = new AbortController();
  private readonly due = new Set<string>();
  private learners = 0;
  private next?: Promise<void>;
  private current: Promise<void> = Promise.resolve();

  constructor(
    private readonly store: PauseStore,
    private readonly pipelines: () => readonly PipelineSupervisor[],
  ) {
    if (store.needsPolling) void this.poll();
  }

  /**
   * For new pipelines, before their start. If the store is away, they start when it has answered.
   * @param isAway The store is on a broker that is not connected.
   */
  async learn(pipelines: readonly PipelineSupervisor[], isAway: boolean): Promise<void> {
    if (pipelines.length === 0) return;
    const addresses = pipelines.map(({ definition }) => definition.address);
    this.learners++;
    const learnt = this.sync(...addresses).then(() => void this.learners--);
    const wasPaused = isAway ? await this.store.readLastKnown?.(addresses) : undefined;
    for (const pipeline of pipelines) {
      // HTTP triggers can work without the broker, so they do not wait for it. The host is not ready meanwhile.
      if (!pipeline.servesOnlyCallers || wasPaused?.has(pipeline.definition.address) !== false) continue;
      pipeline.isPauseKnown = true;
      await pipeline.start().catch(ignore);
    }
    if (
      await within(
        LEARN_MS,
        learnt.then(() => true),
      )
    )
      return;
    for (const pipeline of pipelines) learnt.then(() => pipeline.start()).catch(logFor(pipeline));
  }

  get isLearning(): boolean {
    return this.learners > 0;
  }

  /**
   * Takes effect here at once, and is stored as soon as that is possible.
   * Tells whether that was within `waitMs`.
   */
  async set(address: PipelineAddress, isPaused: boolean, waitMs: number): Promise<boolean> {
    const key = pipelineKey(address);
    this.unsaved.set(key, { address, isPaused });
    for (const pipeline of this.pipelines()) if (keyOf(pipeline) === key) apply(pipeline, isPaused);
    await within(waitMs, this.sync(address));
    return !this.unsaved.has(key);
  }

  /**
   * Stores what is unsaved, and reads the state of these pipelines, or of all. It resolves only when that has
   * worked, however long the store is away. Calls that come meanwhile share the next attempt.
   */
  sync(...addresses: PipelineAddress[]): Promise<void> {
    for (const key of addresses.length > 0 ? addresses.map(pipelineKey) : this.pipelines().map(keyOf))
      this.due.add(key);
    return (this.next ??= this.current.then(() => {
      this.next = undefined;
      const keys = new Set(this.due);
      this.due.clear();
      return (this.current = this.keepTrying(keys));
    }));
  }

  close(): void {
    this.closed.abort();
  }

  private async keepTrying(keys: ReadonlySet<string>): Promise<void> {
    for (let failures = 1; !this.closed.signal.aborted; failures++) {
      const isSaved = await this.save();
      const isRead = await this.read(keys).then(() => true, ignore);
      // Polling tries again by itself.
      if (isRead && (isSaved || this.store.needsPolling)) return;
      await sleep(backOffMs(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS), this.closed.signal);
    }
  }

  private async save(): Promise<boolean> {
    this.problem = undefined;
    for (const [key, wish] of [...this.unsaved]) {
      try {
        await this.store.write(wish.address, wish.isPaused);
        if (this.unsaved.get(key) === wish) this.unsaved.delete(key);
        this.onSaved?.(wish.address, wish.isPaused);
      } catch (error) {
        this.problem = messageOf(error);
      }
    }
    return this.problem === undefined;
  }

  private async read(keys: ReadonlySet<string>): Promise<void> {
    const pipelines = this.pipelines().flatMap((pipeline) =>
      keys.has(keyOf(pipeline)) ? { pipeline, address: pipeline.definition.address } : [],
    );
    const paused = await this.store.read(pipelines.map(({ address }) => address));
    for (const { pipeline, address } of pipelines)
      apply(pipeline, this.unsaved.get(keyOf(pipeline))?.isPaused ?? paused.has(address));
  }

  private async poll(): Promise<void> {
    const { signal } = this.closed;
    while (!signal.aborted) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS).unref());
      await this.sync();
    }
  }
}

function apply(pipeline: PipelineSupervisor, isPaused: boolean): void {
  pipeline.setPaused(isPaused).catch(logFor(pipeline));
}

function logFor({ definition }: PipelineSupervisor): (error: unknown) => void {
  return (error) => new Logger(definition.name).error(messageOf(error));
}

function keyOf({ definition }: PipelineSupervisor): string {
  return pipelineKey(definition.address);
}
