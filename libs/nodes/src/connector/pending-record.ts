import type { Json, JsonArray } from '@dataflow-host/pipeline';
import type { RecordFailure } from '../records/record-batch';

/** A record on its way to a destination. */
export class PendingRecord {
  isSettled = false;
  failure?: RecordFailure;

  constructor(
    private readonly records: JsonArray,
    private readonly index: number,
  ) {}

  /** A row of a table becomes an object anew each time, so that none has to be kept while the write waits. */
  get value(): Json {
    return this.records.at(this.index)!;
  }

  /** Keeps the record from being written again if the rest of the write meets an outage. */
  confirm(): void {
    this.isSettled = true;
  }

  /** The record is at fault. It leaves its batch, as the node's `onRecordError` says. */
  reject(code: string, message: string): void {
    this.isSettled = true;
    this.failure = { code, message };
  }
}

export const isOpen = (record: PendingRecord): boolean => !record.isSettled;

/** Resolves when the destination has all the records that it did not reject. `signal` ends the attempt. */
export type WriteRecords<Client> = (
  client: Client,
  records: readonly PendingRecord[],
  signal: AbortSignal,
) => Promise<void>;
