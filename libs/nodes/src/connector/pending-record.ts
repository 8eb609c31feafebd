import type { Json } from '@dataflow-host/pipeline';
import type { RecordFailure } from '../records/record-batch';

/** A record on its way to a destination. */
export class PendingRecord {
  isSettled = false;
  failure?: RecordFailure;

  constructor(readonly value: Json) {}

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

/** Resolves when the destination has all the records that it did not reject. `signal` ends the attempt. */
export type WriteRecords<Client> = (
  client: Client,
  records: readonly PendingRecord[],
  signal: AbortSignal,
) => Promise<void>;
