import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type DataError,
  IntegerArray,
  type Json,
  JsonArray,
  JsonObject,
  type RejectedRecord,
} from '@dataflow-host/pipeline';
import { BATCHES_IN_FLIGHT, LARGEST_BATCH_BYTES, RunWindow } from '../../connector';
import type { FileRecord } from '../text/file-record';
import type { CrashGuard } from './crash-guard';
import type { Shift } from './shift';

export interface Delivery {
  readonly file: string;
  readonly version: string;
  /** After a failure, no batch is sent ahead until one is confirmed: each would be repeated at the next. */
  readonly isRetry: boolean;
  /** Called in order, once all up to `line` is confirmed. */
  onConfirmed(line: number): Promise<void> | undefined;
}

/** Runs the pipeline on the records of one file, in order and a few batches at a time. */
export class BatchSender {
  private batch: FileRecord[] = [];
  private size = 0;
  private isRetry: boolean;
  readonly window = new RunWindow();

  constructor(
    private readonly shift: Shift,
    private readonly guard: CrashGuard,
    private readonly delivery: Delivery,
  ) {
    this.isRetry = delivery.isRetry;
  }

  /** Waits while the pipeline is behind, which holds up reading. */
  async add(records: readonly FileRecord[]): Promise<void> {
    const { batchSize } = this.shift.options;
    for (let i = 0; i < records.length; i++) {
      const record = records[i]!;
      const isSuspect = this.guard.suspects(this.delivery.file, record);
      if (isSuspect && this.batch.at(-1)?.line !== record.line) await this.flush();
      this.batch.push(isSuspect ? this.guard.judged(record) : record);
      this.size += record.size;
      const isFull = isSuspect || this.batch.length >= batchSize || this.size >= LARGEST_BATCH_BYTES;
      // Progress counts in lines, and a damaged line can give two records.
      if (isFull && records[i + 1]?.line !== record.line) await this.flush();
    }
  }

  async flush(): Promise<void> {
    const { batch, guard } = this;
    if (batch.length === 0) return;
    this.shift.stopped.throwIfAborted();
    this.batch = [];
    this.size = 0;
    const isAlone = this.isRetry || guard.isCareful || guard.suspects(this.delivery.file, batch[0]!);
    if (isAlone) await this.window.downTo(0);
    await guard.begin(this.delivery.file, batch);
    const lastLine = batch.at(-1)!.line;
    void this.window.add(this.run(batch), () => {
      this.isRetry = false;
      return this.delivery.onConfirmed(lastLine);
    });
    // Lets the writes and sends of earlier batches go on, which would otherwise wait until all four are computed.
    await nextTurn();
    await this.window.downTo(isAlone ? 0 : BATCHES_IN_FLIGHT - 1);
  }

  reportUnreadable({ code }: DataError, message: string): Promise<void> {
    const { file, version } = this.delivery;
    const identity = `${file}:${version}:${code}`;
    const rejection = {
      record: JsonObject.of({ file }),
      code,
      message,
      node: this.shift.node,
      file,
      identity,
    };
    return this.send(identity, [], [], [rejection]);
  }

  private run(batch: readonly FileRecord[]): Promise<void> {
    const { file, version } = this.delivery;
    const { node } = this.shift;
    const records: Json[] = [];
    const lines: number[] = [];
    const rejected: RejectedRecord[] = [];
    for (const { line, value, fault } of batch) {
      if (fault) {
        const identity = `${file}:${version}:${line}${rejected.at(-1)?.line === line ? '+' : ''}`;
        rejected.push({ record: value, ...fault, node, file, line, identity });
      } else {
        records.push(value);
        lines.push(line);
      }
    }
    return this.send(`${file}:${version}:${batch[0]!.line}`, records, lines, rejected);
  }

  private async send(
    key: string,
    records: Json[],
    lines: number[],
    rejected: RejectedRecord[],
  ): Promise<void> {
    const { file, version } = this.delivery;
    const { host, node } = this.shift;
    const origin = JsonObject.of({ file, version, lines: new IntegerArray(lines) });
    const recordCount = records.length + rejected.length;
    await host.run({
      input: JsonObject.of({ records: JsonArray.of(records), origin }),
      onFailure: 'error-route',
      // To run the batch again for its error records' sake would repeat its good ones.
      waitsForErrorStore: !host.isOnce,
      signal: this.shift.lost,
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
