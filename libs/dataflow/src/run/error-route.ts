import { messageOf, pause } from '@dataflow-host/common';
import { type EventHub, MessageTooLargeError } from '@dataflow-host/event-hub';
import {
  DataError,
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
const RETRY_MS = 1000;

/** Takes what a pipeline could not process to its error pipeline, or else sets it aside. */
export class ErrorRoute {
  /** Why errors are waiting to be stored, if any are. */
  outage?: string;
  private readonly logger: Logger;

  constructor(
    private readonly pipeline: PipelineDefinition,
    private readonly hub: EventHub,
  ) {
    this.logger = new Logger(pipeline.name);
  }

  get hasPipeline(): boolean {
    return this.pipeline.errorPipelineRtId !== undefined;
  }

  /**
   * If a record is too large for any message, throws `MessageTooLargeError` once all others are sent.
   * @param from The run that the records come from.
   */
  async send(records: readonly Json[], from: RunOutside): Promise<void> {
    const batches: (readonly Json[])[] = [];
    for (let start = 0; start < records.length; start += BATCH_SIZE)
      batches.push(records.slice(start, start + BATCH_SIZE));

    let refusal: MessageTooLargeError | undefined;
    for (let batch = batches.shift(); batch; batch = batches.shift()) {
      try {
        await this.sendBatch(batch, from);
      } catch (error) {
        if (!(error instanceof MessageTooLargeError)) throw error;
        const half = batch.length >> 1;
        if (half > 0) batches.unshift(batch.slice(0, half), batch.slice(half));
        else refusal = error;
      }
    }
    if (refusal) throw refusal;
  }

  /** Keeps the input of a failed run, so that a replay can run it again. */
  setRunAside({ record }: RejectedRecord, reason: string, from: RunOutside): Promise<void> {
    const run = { kind: 'run', value: stringifyJson(record), reason } as const;
    return this.store(from, () => this.hub.setAside.add(this.pipeline.address, run, from.signal));
  }

  private async sendBatch(records: readonly Json[], from: RunOutside): Promise<void> {
    const { address, errorPipelineRtId } = this.pipeline;
    const value = stringifyJson(JsonObject.of({ records: JsonArray.of(records) }));
    if (errorPipelineRtId) return this.store(from, () => from.send(errorPipelineRtId, value));
    const reason = summaryOf(records);
    await this.store(from, () =>
      this.hub.setAside.add(address, { kind: 'records', value, reason }, from.signal),
    );
    this.logger.warn(`Set aside, as the pipeline has no errorPipeline: ${reason}`);
  }

  /** Other runs can leave their data at its source, which tries again. One without a source must wait. */
  private async store({ request, signal }: RunOutside, attempt: () => Promise<void>): Promise<void> {
    for (;;) {
      try {
        await attempt();
        this.outage = undefined;
        return;
      } catch (error) {
        const isFinal = error instanceof MessageTooLargeError || error instanceof DataError;
        if (isFinal) this.outage = undefined;
        if (isFinal || !(request.hasNoSource || request.waitsForErrorStore)) throw error;
        const outage = `The errors of a run cannot be stored: ${messageOf(error)}`;
        if (signal.aborted) this.logger.error(outage);
        else if (!this.outage) this.logger.warn(`${outage}. The run keeps trying.`);
        signal.throwIfAborted();
        this.outage = outage;
        await pause(RETRY_MS, signal);
      }
    }
  }
}

function summaryOf(records: readonly Json[]): string {
  const message = ((records[0] as JsonObject).get('error') as JsonObject).get('message') as string;
  return records.length === 1
    ? `1 error record: ${message}`
    : `${records.length} error records, the first: ${message}`;
}
