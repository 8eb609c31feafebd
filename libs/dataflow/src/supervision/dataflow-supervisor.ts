import { ignore, messageOf, within } from '@dataflow-host/common';
import { pipelineKey } from '@dataflow-host/event-hub';
import { LoadError, type Problem } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import { type DataflowDefinition, listens, type PipelineDefinition } from '../definition/dataflow-definition';
import { secrets } from '../monitoring/secrets';
import type { Stop } from '../run/active-runs';
import type { HostServices } from '../run/services';
import type { Pauses } from './pauses';
import { PipelineSupervisor } from './pipeline-supervisor';
import { stopPipelines } from './stop-pipelines';

/** How long a deployment waits for the pipelines that it removes. They go on stopping after that. */
const REMOVAL_WAIT_MS = 1000;

/** What a deployment did to one pipeline. */
export interface PipelineResult {
  readonly name: string;
  readonly rtId: string;
  /** `kept-previous`: the new definition has errors or could not start, and the earlier one goes on. */
  readonly outcome: 'started' | 'updated' | 'unchanged' | 'removed' | 'kept-previous' | 'failed';
  /** With file, line and column. */
  readonly errors: readonly Problem[];
}

/** Owns the pipelines of one DataFlow in this process. Its deployments happen one after another. */
export class DataflowSupervisor {
  /** By pipeline key, in the order of their first appearance. */
  readonly pipelines = new Map<string, PipelineSupervisor>();
  /** Those that were removed and have yet to stop. */
  readonly leaving = new Map<PipelineSupervisor, Promise<void>>();
  private deployments: Promise<unknown> = Promise.resolve();
  private isStopping = false;

  /** @param definition The latest that was deployed. */
  constructor(
    public definition: DataflowDefinition,
    private readonly services: HostServices,
    private readonly pauses: Pauses,
  ) {}

  deploy(dataflow: DataflowDefinition): Promise<PipelineResult[]> {
    const results = this.deployments.then(() => this.apply(dataflow));
    this.deployments = results.catch(ignore);
    return results;
  }

  stop(stop: Stop): Promise<void> {
    this.isStopping = true;
    return stopPipelines([...this.pipelines.values(), ...this.leaving.keys()], stop);
  }

  private async apply(dataflow: DataflowDefinition): Promise<PipelineResult[]> {
    if (this.isStopping) throw new Error('The host is shutting down');
    this.definition = dataflow;
    secrets.addFromDataflow(dataflow);
    const wanted = dataflow.pipelines.filter(({ placement }) => placement === 'here');
    const keys = new Set(wanted.map(({ address }) => pipelineKey(address)));
    const removed = [...this.pipelines].flatMap(([key, pipeline]) => (keys.has(key) ? [] : pipeline));

    // Nothing is awaited before all old triggers are closing, so that a port can move between pipelines.
    const starts = wanted.map((definition) => ({ definition, start: this.change(dataflow, definition) }));
    const gone = this.remove(removed);

    const added = [...this.pipelines.values()].filter(({ isPauseKnown }) => !isPauseKnown);
    await this.pauses.learn(added, this.services.hub.transport.status.state === 'connecting');

    const results = new Map<PipelineDefinition, PipelineResult>();
    // Receivers first, so that the first message of a source finds them.
    for (const isReceiver of [true, false]) {
      const group = starts.filter(({ definition }) => listens(definition) === isReceiver);
      await Promise.all(group.map(async ({ definition, start }) => results.set(definition, await start())));
    }
    if (gone) await within(REMOVAL_WAIT_MS, gone);
    return [
      ...wanted.map((definition) => results.get(definition)!),
      ...removed.map(({ definition }) => resultOf(definition, 'removed')),
    ];
  }

  /** Gives a pipeline its new definition, and returns the way to start it. */
  private change(
    dataflow: DataflowDefinition,
    definition: PipelineDefinition,
  ): () => Promise<PipelineResult> | PipelineResult {
    const key = pipelineKey(definition.address);
    const known = this.pipelines.get(key);
    if (!definition.compile)
      return () => resultOf(definition, known ? 'kept-previous' : 'failed', definition.errors);

    const previous = known?.status.state === 'failed' ? undefined : known;
    const fallback = previous && ([previous.dataflow, previous.definition] as const);
    const pipeline = known ?? new PipelineSupervisor(dataflow, definition, this.services);
    this.pipelines.set(key, pipeline);
    const isUpdated = known?.update(dataflow, definition);
    return async () => {
      const errors = await this.start(pipeline);
      if (errors.length === 0) {
        if (isUpdated) new Logger(definition.name).log('Reloaded');
        if (!previous) return resultOf(definition, 'started');
        return resultOf(definition, isUpdated ? 'updated' : 'unchanged');
      }
      if (fallback && !this.isStopping) pipeline.update(...fallback);
      const isBack = fallback && (await this.start(pipeline)).length === 0;
      return resultOf(definition, isBack ? 'kept-previous' : 'failed', errors);
    };
  }

  private async start(pipeline: PipelineSupervisor): Promise<readonly Problem[]> {
    try {
      await pipeline.start().catch(async () => {
        // An old trigger may hold the port until its last run has ended.
        await Promise.all([this.earlierVersionsEnded(), ...this.leaving.values()]);
        await pipeline.start();
      });
      return [];
    } catch (error) {
      if (error instanceof LoadError) return error.problems;
      return [{ severity: 'error', place: pipeline.definition.place, message: messageOf(error) }];
    }
  }

  private remove(pipelines: readonly PipelineSupervisor[]): Promise<void> | undefined {
    if (pipelines.length === 0) return undefined;
    for (const { definition } of pipelines) this.pipelines.delete(pipelineKey(definition.address));
    const deadline = performance.now() + this.services.settings.shutdownTimeoutSeconds * 1000;
    const stop = { kind: 'final', reason: 'The pipeline is being removed', deadline } as const;
    // The last runs of the old nodes may still send to a pipeline that goes.
    const gone = stopPipelines(pipelines, stop, this.earlierVersionsEnded()).then(() => {
      for (const pipeline of pipelines) this.leaving.delete(pipeline);
      if (this.definition.pipelines.length + this.leaving.size === 0) secrets.forgetDataflow(this.definition);
      void this.reportRemoval(pipelines.map(({ definition }) => definition));
    });
    for (const pipeline of pipelines) this.leaving.set(pipeline, gone);
    return gone;
  }

  private async reportRemoval(definitions: readonly PipelineDefinition[]): Promise<void> {
    for (const { name, address } of definitions) {
      const left = await this.services.hub.transport.statistics(address).catch(ignore);
      if (!left?.backlog || left.consumers > 0) new Logger(name).log('Removed');
      else
        new Logger(name).warn(
          `Removed, and ${left.backlog} of its events still wait. They stay queued until it runs again; see 'dataflow-host retire'.`,
        );
    }
  }

  private earlierVersionsEnded(): Promise<unknown> {
    return Promise.all([...this.pipelines.values()].map((pipeline) => pipeline.earlierVersionsEnded));
  }
}

function resultOf(
  { name, address }: PipelineDefinition,
  outcome: PipelineResult['outcome'],
  errors: readonly Problem[] = [],
): PipelineResult {
  return { name, rtId: address.pipelineRtId, outcome, errors };
}
