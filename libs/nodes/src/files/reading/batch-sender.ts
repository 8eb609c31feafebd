import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type DataError,
  IntegerArray,
  JsonArray,
  JsonObject,
  type RejectedRecord,
} from '@dataflow-host/pipeline';
import { BATCHES_IN_FLIGHT, LARGEST_BATCH_BYTES, RunWindow } from '../../connector';
import { type Entry, lastLineOf, oneByOne } from '../text/file-record';
import { Batch } from './batch';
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
  private batch = new Batch();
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
  async add(entries: readonly Entry[]): Promise<void> {
    const { guard } = this;
    const { file } = this.delivery;
    const hasSuspects = guard.suspectsAnyOf(file, entries[0]!.line, lastLineOf(entries.at(-1)!));
    const all = hasSuspects ? oneByOne(entries) : entries;
    for (let i = 0; i < all.length; i++) {
      const entry = all[i]!;
      if ('rows' in entry) {
        for (let taken = 0; taken < entry.rows.length;) {
          taken += this.batch.addRows(entry, taken, this.shift.options.batchSize);
          if (this.isFull) await this.flush();
        }
        continue;
      }
      const isSuspect = hasSuspects && guard.suspects(file, entry.line);
      if (isSuspect && this.batch.lastLine !== entry.line) await this.flush();
      this.batch.add(isSuspect ? guard.judged(entry) : entry);
      // Progress counts in lines, and a damaged line can give two records.
      if ((isSuspect || this.isFull) && all[i + 1]?.line !== entry.line) await this.flush();
    }
  }

  async flush(): Promise<void> {
    const { batch, guard } = this;
    const { firstLine, lastLine } = batch;
    if (batch.count === 0) return;
    // Only now, so that this batch was read while the earlier ones were being confirmed.
    await this.window.downTo(BATCHES_IN_FLIGHT - 1);
    this.shift.stopped.throwIfAborted();
    this.batch = new Batch();
    const isAlone = this.isRetry || guard.isCareful || guard.suspects(this.delivery.file, firstLine);
    if (isAlone) await this.window.downTo(0);
    await guard.begin(this.delivery.file, firstLine, lastLine);
    void this.window.add(this.run(batch), () => {
      this.isRetry = false;
      return this.delivery.onConfirmed(lastLine);
    });
    // Lets the writes and sends of earlier batches go on, which would otherwise wait until all four are computed.
    await nextTurn();
    if (isAlone) await this.window.downTo(0);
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
    return this.send(identity, JsonArray.empty, [], [rejection]);
  }

  private get isFull(): boolean {
    return this.batch.count >= this.shift.options.batchSize || this.batch.size >= LARGEST_BATCH_BYTES;
  }

  private run({ records, lines, faulty, firstLine }: Batch): Promise<void> {
    const { file, version } = this.delivery;
    const { node } = this.shift;
    const rejected = faulty.map(({ line, value, fault }, i): RejectedRecord => {
      const identity = `${file}:${version}:${line}${faulty[i - 1]?.line === line ? '+' : ''}`;
      return { record: value, ...fault!, node, file, line, identity };
    });
    return this.send(`${file}:${version}:${firstLine}`, records, lines, rejected);
  }

  private async send(
    key: string,
    records: JsonArray,
    lines: number[],
    rejected: RejectedRecord[],
  ): Promise<void> {
    const { file, version } = this.delivery;
    const { host, node } = this.shift;
    const origin = JsonObject.of({ file, version, lines: new IntegerArray(lines) });
    const recordCount = records.length + rejected.length;
    await host.run({
      input: JsonObject.of({ records, origin }),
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
