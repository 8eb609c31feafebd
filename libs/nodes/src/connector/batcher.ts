import { ignore } from '@dataflow-host/common';
import type { Json, RejectedRecord } from '@dataflow-host/pipeline';
import type { RecordFailure } from '../records/record-batch';
import { RunWindow } from './run-window';

/** Enough to overlap reading with confirms. Each further one costs memory, and is repeated after a crash. */
export const BATCHES_IN_FLIGHT = 4;
export const LARGEST_BATCH_BYTES = 1_000_000;
/** A source is held back when this many batches wait for their turn. */
const MOST_WAITING = 32;

export interface Batch<Receipt> {
  readonly records: Json[];
  readonly rejected: RejectedRecord[];
  readonly receipts: Receipt[];
  bytes: number;
}

export const sizeOf = ({ records, rejected }: Batch<unknown>): number => records.length + rejected.length;

export interface BatchHandling<Receipt> {
  readonly batchSize: number;
  run(batch: Batch<Receipt>): Promise<unknown>;
  acknowledge(batch: Batch<Receipt>): unknown;
  /** A run or an acknowledgement failed. Nothing after it is acknowledged, and no more is run. */
  onFailure(error: Error): void;
}

/**
 * Makes batches of the records that a source pushes. No record waits for company: a batch is what arrived
 * together, or while the pipeline was busy.
 */
export class Batcher<Receipt> {
  private readonly window = new RunWindow();
  private readonly waiting: Batch<Receipt>[] = [];
  private readonly onRoom: (() => void)[] = [];
  private sending?: Promise<void>;
  private hasFailed = false;

  constructor(private readonly handling: BatchHandling<Receipt>) {}

  /** Returns a promise only if the source should wait before it adds more. */
  add(
    record: Json,
    receipt: Receipt | undefined,
    bytes: number,
    failure?: RecordFailure,
  ): Promise<void> | undefined {
    if (this.hasFailed) return undefined;
    let batch = this.waiting.at(-1);
    if (!batch || sizeOf(batch) >= this.handling.batchSize || batch.bytes >= LARGEST_BATCH_BYTES)
      this.waiting.push((batch = { records: [], rejected: [], receipts: [], bytes: 0 }));
    if (failure) batch.rejected.push({ record, ...failure });
    else batch.records.push(record);
    if (receipt !== undefined) batch.receipts.push(receipt);
    batch.bytes += bytes;
    this.sending ??= this.send();
    if (this.waiting.length <= MOST_WAITING) return undefined;
    return new Promise((resolve) => this.onRoom.push(resolve));
  }

  /** Resolves when all that was added is acknowledged, or has failed. */
  async settled(): Promise<void> {
    await this.sending;
    await this.window.downTo(0).catch(ignore);
  }

  private async send(): Promise<void> {
    const { window, waiting, handling } = this;
    try {
      while (waiting.length > 0) {
        await window.downTo(BATCHES_IN_FLIGHT - 1);
        // The rest of what was read with the first record joins it meanwhile.
        await new Promise(setImmediate);
        const batch = waiting.shift();
        if (!batch) break;
        window.add(handling.run(batch), () => handling.acknowledge(batch)).catch((error) => this.fail(error));
        if (waiting.length <= MOST_WAITING) this.makeRoom();
      }
    } catch (error) {
      this.fail(error);
    }
    this.sending = undefined;
  }

  private fail(error: unknown): void {
    if (this.hasFailed) return;
    this.hasFailed = true;
    this.waiting.length = 0;
    this.handling.onFailure(error as Error);
    this.makeRoom();
  }

  private makeRoom(): void {
    for (const resume of this.onRoom.splice(0)) resume();
  }
}
