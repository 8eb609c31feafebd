import { type EventHub, MessageTooLargeError } from '@dataflow-host/event-hub';
import {
  type Json,
  JsonArray,
  JsonObject,
  type RejectedRecord,
  stringifyJson,
} from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { PipelineDefinition } from '../definition/dataflow-definition';
import type { RunOutside } from './run-outside';

const BATCH_SIZE = 1000;

/** Takes what a pipeline could not process to its error pipeline, or else sets it aside. */
export class ErrorRoute {
  private readonly logger: Logger;

  constructor(
    private readonly pipeline: PipelineDefinition,

    private readonly hub: EventHub,
    private readonly signal: AbortSignal,
  ) {
    this.logger = new Logger(pipeline.name);
  }

  get hasPipeline(): boolean {
    return this.pipeline.errorPipelineRtId !== undefined;
  }

  /** @param from The run that the records come from. */
  async send(records: readonly Json[], from: RunOutside): Promise<void> {
    for (let start = 0; start < records.length; start += BATCH_SIZE) {
      await this.sendBatch(records.slice(start, start + BATCH_SIZE), from);
    }
  }

  /** Keeps the input of a failed run, so that a replay can run it again. */
  setRunAside({ record }: RejectedRecord, reason: string): Promise<void> {
    return this.hub.setAside.add(
      this.pipeline.address,
      { kind: 'run', value: stringifyJson(record), reason },
      this.signal,
    );
  }

  private async sendBatch(records: readonly Json[], from: RunOutside): Promise<void> {
    const { address, errorPipelineRtId } = this.pipeline;
    const value = stringifyJson(JsonObject.of({ records: JsonArray.of(records) }));
    try {
      if (errorPipelineRtId) return await from.sender.sendEvent(errorPipelineRtId, from.message(value));
      const reason = summaryOf(records);
      await this.hub.setAside.add(address, { kind: 'records', value, reason }, this.signal);
      this.logger.warn(`Set aside, as the pipeline has no errorPipeline: ${reason}`);
    } catch (error) {
      if (!(error instanceof MessageTooLargeError) || records.length === 1) throw error;
      const half = records.length >> 1;
      await this.sendBatch(records.slice(0, half), from);
      await this.sendBatch(records.slice(half), from);
    }
  }
}

function summaryOf(records: readonly Json[]): string {
  const message = ((records[0] as JsonObject).get('error') as JsonObject).get('message') as string;
  return records.length === 1
    ? `1 error record: ${message}`
    : `${records.length} error records, the first: ${message}`;
}
