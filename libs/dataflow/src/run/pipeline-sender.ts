import { messageOf, RequestTimeoutError } from '@dataflow-host/common';
import {
  type CommandReply,
  type EventStyle,
  type PipelineAddress,
  type PipelineMessage,
  type SendOptions,
  type Transport,
} from '@dataflow-host/event-hub';
import { DataError, type Json, mostBytes, parseJson } from '@dataflow-host/pipeline';
import {
  broadcastTargets,
  type DataflowDefinition,
  type PipelineDefinition,
} from '../definition/dataflow-definition';
import { downstreamOf, edgesFrom } from '../definition/dataflow-graph';
import type { HostSettings } from '../host-settings';

const TARGET_FAILED = 'Target pipeline failed: ';
/** For a smaller document, text is as quick. */
const SMALLEST_HANDED_OVER = 4096;
const MOST_LINKS = 4;

type Wait = Pick<SendOptions, 'signal' | 'hasCaller'>;

/** Each call of a chain adds a link in front. Logs and answers cut long text, so the middle makes room for the cause. */
function targetFailure(errorMessage: string): string {
  const links = errorMessage.split(TARGET_FAILED);
  if (links.length > MOST_LINKS) links.splice(1, links.length - MOST_LINKS + 1, '… ');
  return TARGET_FAILED + links.join(TARGET_FAILED);
}

/** Sends from one pipeline to the others of its DataFlow. No other target can be named. */
export class PipelineSender {
  readonly rtId: string;
  private readonly targets: ReadonlyMap<string, PipelineDefinition>;
  private readonly everyone: readonly PipelineDefinition[];
  private readonly eventTargets: readonly PipelineDefinition[];

  constructor(
    private readonly dataflow: DataflowDefinition,
    readonly pipeline: PipelineDefinition,
    private readonly transport: Transport,
    private readonly settings: HostSettings,
    private readonly onSendElsewhere?: (target: PipelineAddress) => void,
  ) {
    this.rtId = pipeline.address.pipelineRtId;
    this.targets = new Map(dataflow.pipelines.map((pipeline) => [pipeline.address.pipelineRtId, pipeline]));
    this.everyone = broadcastTargets(dataflow, pipeline);
    this.eventTargets = edgesFrom(dataflow, pipeline).flatMap(({ kind, to }) =>
      kind === 'command' ? [] : to,
    );
    for (const target of this.eventTargets) transport.prepareTarget(target.address, this.styleOf(target));
  }

  /** Why events are waiting to be sent, if any are. */
  get outage(): string | undefined {
    for (const { name, address } of this.eventTargets) {
      const reason = this.transport.outageOf(address);
      if (reason) return `Events for ${name} wait: ${reason}`;
    }
    return undefined;
  }

  /** In one process an event is confirmed once it is handled, which may take another run of this pipeline. */
  get confirmsCanNeedSlot(): boolean {
    return (
      this.transport.confirmsWhenHandled && downstreamOf(this.dataflow, this.pipeline).includes(this.pipeline)
    );
  }

  /**
   * Whether an event can carry the document itself, without its text. Documents never change, so pipelines of one
   * process may share them. One that may be past a limit goes as text, and meets that limit as usual.
   */
  canHandOver(payload: Json): boolean {
    if (!this.transport.confirmsWhenHandled) return false;
    const bytes = mostBytes(payload, this.settings.maxMessageBytes, this.settings.maxDepth);
    return bytes >= SMALLEST_HANDED_OVER && bytes <= this.settings.maxMessageBytes;
  }

  /** @param hops Those of the message that caused the run. */
  checkHops(hops = 0): void {
    const { maxHops } = this.settings;
    if (hops < maxHops) return;
    throw new DataError(
      'TOO_MANY_HOPS',
      `The data has passed the limit of ${maxHops} hops between pipelines (--max-hops). They may form a cycle.`,
    );
  }

  sendEvent(targetRtId: string | undefined, message: PipelineMessage, wait: Wait): Promise<void> {
    if (targetRtId) return this.sendTo(this.target(targetRtId), message, wait);
    return Promise.all(this.everyone.map((target) => this.sendTo(target, message, wait))).then();
  }

  async call(targetRtId: string, message: PipelineMessage, timeoutMs: number): Promise<Json | undefined> {
    const target = this.target(targetRtId);
    if (target.placement === 'elsewhere') this.onSendElsewhere?.(target.address);
    let reply: CommandReply;
    try {
      reply = await this.transport.sendCommand(target.address, message, timeoutMs);
    } catch (error) {
      if (!(error instanceof RequestTimeoutError)) throw error;
      throw new DataError(
        'COMMAND_TIMEOUT',
        `Timeout calling pipeline ${target.name} (${targetRtId}). ${error.message}`,
        { isTransient: true, mayHaveActed: error.mayHaveArrived },
      );
    }
    if (!reply.success)
      throw new DataError('TARGET_FAILED', targetFailure(reply.errorMessage), {
        isTransient: !reply.isFinal,
        mayHaveActed: !reply.hasDoneNothing,
      });
    try {
      return reply.result?.trim() ? parseJson(reply.result, this.settings.maxDepth) : undefined;
    } catch (error) {
      throw new DataError(
        'BAD_REPLY',
        `The result of pipeline ${target.name} cannot be read. ${messageOf(error)}`,
        { mayHaveActed: true },
      );
    }
  }

  private sendTo(
    target: PipelineDefinition,
    message: PipelineMessage,
    { signal, hasCaller }: Wait,
  ): Promise<void> {
    if (target.placement === 'elsewhere') this.onSendElsewhere?.(target.address);
    return this.transport.sendEvent(target.address, message, {
      style: this.styleOf(target),
      signal,
      hasCaller,
    });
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
