import { ignore } from '@dataflow-host/common';
import type { TriggerHost } from '@dataflow-host/dataflow';
import {
  type DataError,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  type NodeInfo,
  type RejectedRecord,
} from '@dataflow-host/pipeline';
import type { FileRecord } from './file-record';

/** Enough to overlap reading with confirms. Each further one costs memory, and is repeated after a crash. */
const BATCHES_IN_FLIGHT = 4;
const LARGEST_BATCH_SIZE = 1_000_000;

export interface Delivery {
  readonly host: TriggerHost;
  readonly node: NodeInfo;
  readonly file: string;
  readonly version: string;
  readonly batchSize: number;
  /** Called in order, once all up to `line` is confirmed. */
  onConfirmed(line: number): Promise<void>;
}

/** Runs the pipeline on the records of one file, in order and a few batches at a time. */
export class BatchSender {
  private batch: FileRecord[] = [];
  private size = 0;
  private readonly inFlight: { readonly lastLine: number; readonly run: Promise<void> }[] = [];

  constructor(private readonly delivery: Delivery) {}

  /** Waits while the pipeline is behind, which holds up reading. */
  async add(records: readonly FileRecord[], stopped: AbortSignal): Promise<void> {
    for (const record of records) {
      this.batch.push(record);
      this.size += record.size;
      if (this.batch.length < this.delivery.batchSize && this.size < LARGEST_BATCH_SIZE) continue;
      stopped.throwIfAborted();
      this.flush();
      await this.confirmDownTo(BATCHES_IN_FLIGHT - 1);
    }
  }

  flush(): void {
    const { batch } = this;
    if (batch.length === 0) return;
    this.batch = [];
    this.size = 0;
    const run = this.run(batch);
    // Its failure is met when its turn comes.
    run.catch(ignore);
    this.inFlight.push({ lastLine: batch.at(-1)!.line, run });
  }

  /** If a batch fails, the later ones are waited for but do not count as progress. */
  async confirmDownTo(count: number): Promise<void> {
    try {
      while (this.inFlight.length > count) {
        const { lastLine, run } = this.inFlight.shift()!;
        await run;
        await this.delivery.onConfirmed(lastLine);
      }
    } catch (error) {
      await Promise.allSettled(this.inFlight.splice(0).map(({ run }) => run));
      throw error;
    }
  }

  reportUnreadable({ code }: DataError, message: string): Promise<void> {
    const { file, version, node } = this.delivery;
    const identity = `${file}:${version}:${code}`;
    return this.send(
      identity,
      [],
      [],
      [{ record: JsonObject.of({ file }), code, message, node, file, identity }],
    );
  }

  private run(batch: readonly FileRecord[]): Promise<void> {
    const { file, version, node } = this.delivery;
    const records: Json[] = [];
    const lines: Json[] = [];
    const rejected: RejectedRecord[] = [];
    for (const { line, value, fault } of batch) {
      if (fault) {
        rejected.push({ record: value, ...fault, node, file, line, identity: `${file}:${version}:${line}` });
      } else {
        records.push(value);
        lines.push(JsonNumber.integer(line));
      }
    }
    return this.send(`${file}:${version}:${batch[0]!.line}`, records, lines, rejected);
  }

  private async send(key: string, records: Json[], lines: Json[], rejected: RejectedRecord[]): Promise<void> {
    const { host, file, version, node } = this.delivery;
    const origin = JsonObject.of({ file, version, lines: JsonArray.of(lines) });
    const recordCount = records.length + rejected.length;
    await host.run({
      input: JsonObject.of({ records: JsonArray.of(records), origin }),
      onFailure: 'error-route',
      key,
      recordCount,
      rejected,
      skipNodes: records.length === 0,
    });
    node.counts.input += recordCount;
    node.counts.output += records.length;
    node.counts.error += rejected.length;
  }
}
