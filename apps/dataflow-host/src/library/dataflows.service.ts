import { messageOf, RequestTimeoutError } from '@dataflow-host/common';
import {
  DataflowHost,
  EVENT_TRIGGER,
  FileDeployer,
  HOST_SETTINGS,
  type HostSettings,
  listens,
  type PipelineDefinition,
  requirePipeline,
} from '@dataflow-host/dataflow';
import { EventHub, type PipelineMessage } from '@dataflow-host/event-hub';
import { DataError } from '@dataflow-host/pipeline';
import { Inject, Injectable } from '@nestjs/common';
import { outsideMessage } from '../outside-message';

const DEFAULT_TIMEOUT_MS = 30_000;

/** An app's way to the DataFlows that it hosts. A pipeline is named by its name or its rtId. */
@Injectable()
export class Dataflows {
  constructor(
    private readonly host: DataflowHost,
    private readonly files: FileDeployer,
    private readonly hub: EventHub,
    @Inject(HOST_SETTINGS) private readonly settings: HostSettings,
  ) {}

  /** For the app's readiness probe. Undefined if the broker is connected and all pipelines have started. */
  get whyNotReady(): string | undefined {
    return this.host.whyNotReady;
  }

  /** Runs a pipeline as a command, and gives its final document. A run that fails rejects with a `DataError`. */
  async call<Result = unknown>(
    pipeline: string,
    input: unknown,
    timeoutMs = DEFAULT_TIMEOUT_MS,
  ): Promise<Result> {
    const reply = await this.hub.transport
      .sendCommand(this.find(pipeline).address, messageWith(input), timeoutMs)
      .catch((cause: unknown) => {
        if (!(cause instanceof RequestTimeoutError)) throw cause;
        throw new DataError('COMMAND_TIMEOUT', cause.message, { cause });
      });
    if (!reply.success)
      throw new DataError(reply.errorCode ?? 'TARGET_FAILED', `${pipeline} failed: ${reply.errorMessage}`);
    return JSON.parse(reply.result ?? 'null') as Result;
  }

  /** Sends an event. Resolves when the broker has it or, in-process, when it is handled or set aside. */
  async send(pipeline: string, input: unknown, timeoutMs = DEFAULT_TIMEOUT_MS): Promise<void> {
    const { address, events: style = this.settings.events } = this.find(pipeline);
    if (style === 'none')
      throw new DataError('UNKNOWN_TARGET', `${pipeline} takes no events ('events: none')`);
    await this.hub.transport.sendEvent(address, messageWith(input), {
      style,
      signal: AbortSignal.timeout(timeoutMs),
    });
  }

  /** Swaps the pipelines whose files changed. If the files do not load, that is logged and all stays as it is. */
  reload(): Promise<void> {
    return this.files.reload();
  }

  private find(name: string): PipelineDefinition {
    const pipelines = this.host.dataflows.flatMap(({ pipelines }) => pipelines);
    let found: PipelineDefinition;
    try {
      found = requirePipeline(pipelines, name);
    } catch (error) {
      throw new DataError('UNKNOWN_TARGET', messageOf(error));
    }
    if (!listens(found)) throw new DataError('UNKNOWN_TARGET', `${name} has no ${EVENT_TRIGGER} trigger`);
    if (!found.compile && !this.settings.broker)
      throw new DataError('UNKNOWN_TARGET', `${name} does not run here, so reaching it needs a broker`);
    return found;
  }
}

function messageWith(input: unknown): PipelineMessage {
  return outsideMessage(JSON.stringify(input ?? {}));
}
