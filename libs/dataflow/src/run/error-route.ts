import { messageOf, pause, TooLargeError } from '@dataflow-host/common';
import { type EventHub } from '@dataflow-host/event-hub';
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
import type { ErrorBatch } from './replay-input';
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
   * If a record is too large for any message, throws `TooLargeError` once all others are sent.
   * @param from The run that the records come from.
   * @param inputOf Gives what a replay of some of the records is to run.
   * @param toPipeline Otherwise they are set aside.
   */
  async send(
    records: readonly Json[],
    from: RunOutside,
    inputOf?: (start: number, end: number) => Json | undefined,
    toPipeline = this.hasPipeline,
  ): Promise<void> {
    let refusal: TooLargeError | undefined;
    const sendPart = async (start: number, end: number, hasInput = !toPipeline): Promise<void> => {
      const input = hasInput ? inputOf?.(start, end) : undefined;
      try {
        await this.sendBatch({ records: records.slice(start, end), input }, from, toPipeline);
      } catch (error) {
        if (!(error instanceof TooLargeError)) throw error;
        const middle = (start + end) >> 1;
        if (middle > start) await sendPart(start, middle).then(() => sendPart(middle, end));
        else if (input !== undefined) await sendPart(start, end, false);
        else refusal = error;
      }
    };
    for (let start = 0; start < records.length; start += BATCH_SIZE)
      await sendPart(start, Math.min(start + BATCH_SIZE, records.length));
    if (refusal) throw refusal;
  }

  /** For replayed records that cannot run again, since they were not part of their run's input. */
  async passOn(records: readonly Json[], from: RunOutside): Promise<void> {
    if (this.hasPipeline) return this.send(records, from);
    throw new Error(
      'These records cannot run again as they are: they could not be read, or their run made them. Replay them with a mended input, or give the pipeline an errorPipeline. ' +
        summaryOf(records),
    );
  }

  /** Keeps the input of a failed run, so that a replay can run it again. */
  setRunAside({ record }: RejectedRecord, reason: string, from: RunOutside): Promise<void> {
    const run = { kind: 'run', value: stringifyJson(record), reason } as const;
    return this.store(from, () => this.hub.setAside.add(this.pipeline.address, run, from.signal));
  }

  private async sendBatch(
    { records, input }: ErrorBatch,
    from: RunOutside,
    toPipeline: boolean,
  ): Promise<void> {
    const { address, errorPipelineRtId } = this.pipeline;
    const batch = JsonObject.of({ records: JsonArray.of(records), input });
    if (toPipeline) return this.store(from, () => from.send(errorPipelineRtId, batch));
    const [value, reason] = [stringifyJson(batch), summaryOf(records)];
    await this.store(from, () =>
      this.hub.setAside.add(address, { kind: 'records', value, reason }, from.signal),
    );
    this.logger.warn(
      `Set aside${this.hasPipeline ? '' : ', as the pipeline has no errorPipeline'}: ${reason}`,
    );
  }

  /** Other runs can leave their data at its source, which tries again. One without a source must wait. */
  private async store({ request, signal }: RunOutside, attempt: () => Promise<void>): Promise<void> {
    for (;;) {
      try {
        await attempt();
        this.outage = undefined;
        return;
      } catch (error) {
        const isFinal = error instanceof TooLargeError || error instanceof DataError;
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
