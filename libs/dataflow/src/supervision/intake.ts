import { setMaxListeners } from 'node:events';
import { ignore, messageOf, within } from '@dataflow-host/common';
import { inboxOf, type Subscription } from '@dataflow-host/event-hub';
import { LoadError, type NodeInfo } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import { isSoleWithTrigger } from '../definition/dataflow-definition';
import { eventPolicyOf } from '../definition/event-policy';
import type { PipelineRunner } from '../run/pipeline-runner';
import type { RunnerServices } from '../run/services';
import type { RunningSource, Source, TriggerHost } from '../trigger';

/** A trigger starts without waiting for what it reads from, so it needs far less. */
const START_TIMEOUT_MS = 10_000;

export interface StartedTrigger {
  readonly node: NodeInfo;
  readonly source: RunningSource;
}

/** A pipeline's triggers, from their start to their close. They feed whichever runner is the newest. */
export class Intake {
  readonly triggers: StartedTrigger[] = [];
  private replays?: Subscription;
  private isClosing = false;
  private starting?: Promise<void>;
  private readonly closings = new Map<{ close(): Promise<void> }, Promise<void>>();

  constructor(
    public runner: PipelineRunner,
    private readonly services: RunnerServices,
  ) {}

  /** Rejects with a `LoadError` that names the trigger which could not start. */
  start(): Promise<void> {
    return (this.starting = this.startAll().finally(() => (this.starting = undefined)));
  }

  /** Closes all that no run of this host can be waiting for. */
  async windDown(): Promise<void> {
    this.isClosing = true;
    if (this.starting) await this.starting.catch(ignore);
    await Promise.all([
      this.replays && this.closeOnce(this.replays),
      ...this.triggers.map(({ source }) => source.windDown?.() ?? this.closeOnce(source)),
    ]);
  }

  /** Takes no more work, and resolves when the work in hand is settled. */
  async close(): Promise<void> {
    this.isClosing = true;
    if (this.starting) await this.starting.catch(ignore);
    const parts = [this.replays ?? [], this.triggers.map(({ source }) => source)].flat();
    await Promise.all(parts.map((part) => this.closeOnce(part)));
  }

  private async startAll(): Promise<void> {
    const { hub, settings } = this.services;
    const { compiled, definition } = this.runner;
    for (const { node, source } of compiled.triggers) {
      if (this.isClosing) return;
      if (settings.triggerTypes?.includes(node.type) === false) continue;
      try {
        this.triggers.push({ node, source: await this.startOne(source as Source, node) });
      } catch (error) {
        const message = `The pipeline ${definition.name} cannot start: ${messageOf(error)}`;
        throw new LoadError([{ severity: 'error', place: node.place, message }]);
      }
    }
    this.replays = hub.transport.onReplay(definition.address, (document) => this.runner.replay(document));
  }

  private async startOne(source: Source, node: NodeInfo): Promise<RunningSource> {
    const starting = source(this.hostFor(node));
    if (!(starting instanceof Promise)) return starting;
    const running = await within(START_TIMEOUT_MS, starting);
    if (running) return running;
    starting.then((late) => this.closeOnce(late), ignore);
    throw new Error(`${node.label} did not start within ${START_TIMEOUT_MS / 1000} s`);
  }

  private closeOnce(part: { close(): Promise<void> }): Promise<void> {
    const close = async () => part.close();
    const warn = (error: unknown) =>
      new Logger(this.runner.definition.name).warn(`A trigger did not close: ${messageOf(error)}`);
    if (!this.closings.has(part)) this.closings.set(part, close().catch(warn));
    return this.closings.get(part)!;
  }

  private hostFor(node: NodeInfo): TriggerHost {
    const { hub, settings, admission } = this.services;
    const { dataflow, definition, compiled } = this.runner;
    const { address, schedules } = definition;
    // By type and rank, so that what a trigger remembers survives the addition of another kind of trigger.
    const rank = compiled.triggers
      .filter((other) => other.node.type === node.type)
      .findIndex((other) => other.node === node);
    const name = `${node.type.split('@')[0]!.toLowerCase()}-${rank + 1}`;
    /** While the trigger works under a lease: aborts when that is lost, but not when it is given up. */
    let lost: AbortSignal | undefined;

    return {
      address,
      inbox: inboxOf(hub.transport, address, {
        ...eventPolicyOf(definition),
        runTimeoutMs: settings.runTimeoutSeconds * 1000,
      }),
      concurrency: admission.concurrency,
      schedules,
      isSoleOfItsType: isSoleWithTrigger(dataflow.pipelines, definition, node.type),
      isOnce: settings.once,
      run: (request) => this.runner.run(lost && !request.signal ? { ...request, signal: lost } : request),
      exclusively: (work) =>
        hub.coordination.lease(address, name, async (held) => {
          const term = new AbortController();
          setMaxListeners(0, (lost = term.signal));
          held.addEventListener('abort', () => {
            if (!this.isClosing) term.abort(new Error('This replica has lost the lease for the work'));
          });
          try {
            await work(held, hub.coordination.state(address, name));
          } finally {
            if (lost === term.signal) lost = undefined;
            // It is another replica's to find out now.
            if (held.aborted) node.outage = undefined;
          }
        }),
    };
  }
}
