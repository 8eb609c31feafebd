import { setMaxListeners } from 'node:events';
import {
  type CommandReply,
  CommandTimeoutError,
  type EventHub,
  type EventStyle,
  type PipelineMessage,
} from '@dataflow-host/event-hub';
import { DataError, type Json, messageOf, parseJson } from '@dataflow-host/pipeline';
import {
  broadcastTargets,
  type DataflowDefinition,
  type PipelineDefinition,
} from '../definition/dataflow-definition';
import { edgesFrom } from '../definition/dataflow-graph';
import type { HostSettings } from '../host-settings';

/** Sends from one pipeline to the others of its DataFlow. No other target can be named. */
export class PipelineSender {
  private readonly targets: ReadonlyMap<string, PipelineDefinition>;
  private readonly everyone: readonly PipelineDefinition[];
  private readonly eventTargets: readonly PipelineDefinition[];

  /** @param signal Ends the wait for a destination that is down. */
  constructor(
    dataflow: DataflowDefinition,
    sender: PipelineDefinition,
    private readonly hub: EventHub,
    private readonly settings: HostSettings,
    private readonly signal: AbortSignal,
  ) {
    this.targets = new Map(dataflow.pipelines.map((pipeline) => [pipeline.address.pipelineRtId, pipeline]));
    this.everyone = broadcastTargets(dataflow, sender);
    this.eventTargets = edgesFrom(dataflow, sender).flatMap(({ kind, to }) => (kind === 'command' ? [] : to));
    for (const target of this.eventTargets) hub.prepareTarget(target.address, this.styleOf(target));
    setMaxListeners(0, signal);
  }

  /** Why events are waiting to be sent, if any are. */
  get outage(): string | undefined {
    for (const { name, address } of this.eventTargets) {
      const reason = this.hub.outageOf(address);
      if (reason) return `Events for ${name} wait: ${reason}`;
    }
    return undefined;
  }

  sendEvent(targetRtId: string | undefined, message: PipelineMessage): Promise<void> {
    if (targetRtId) return this.sendTo(this.target(targetRtId), message);
    return Promise.all(this.everyone.map((target) => this.sendTo(target, message))).then();
  }

  async call(targetRtId: string, message: PipelineMessage, timeoutMs: number): Promise<Json | undefined> {
    const target = this.target(targetRtId);
    let reply: CommandReply;
    try {
      reply = await this.hub.sendCommand(target.address, message, timeoutMs);
    } catch (error) {
      if (!(error instanceof CommandTimeoutError)) throw error;
      throw new DataError(
        error.code,
        `Timeout calling pipeline ${target.name} (${targetRtId}). ${error.message}`,
      );
    }
    if (!reply.success) throw new DataError('TARGET_FAILED', `Target pipeline failed: ${reply.errorMessage}`);
    try {
      return reply.result?.trim() ? parseJson(reply.result, this.settings.maxDepth) : undefined;
    } catch (error) {
      throw new DataError(
        'BAD_REPLY',
        `The result of pipeline ${target.name} cannot be read. ${messageOf(error)}`,
      );
    }
  }

  private sendTo(target: PipelineDefinition, message: PipelineMessage): Promise<void> {
    return this.hub.sendEvent(target.address, message, { style: this.styleOf(target), signal: this.signal });
  }

  private styleOf({ events, name }: PipelineDefinition): EventStyle {
    if (events === 'none') throw new DataError('UNKNOWN_TARGET', `The pipeline ${name} takes no events`);
    return events ?? this.settings.events;
  }

  private target(rtId: string): PipelineDefinition {
    const target = this.targets.get(rtId);
    if (!target) throw new DataError('UNKNOWN_TARGET', `The DataFlow has no pipeline ${rtId}`);
    return target;
  }
}
