import {
  type Intent,
  type Json,
  type NodeInfo,
  type Run,
  RunInterruptedError,
  type Step,
} from '@dataflow-host/pipeline';
import { type RecordFailure, recordStep } from '../records/record-batch';
import type { RecordOptions } from '../records/record.options';
import type { Connection } from './connector';
import { inOrder } from './in-order';
import { untilAborted } from './until-aborted';

/** Batches that wait are written together, until they have this many records. */
const RECORDS_PER_WRITE = 2000;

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

/**
 * The step of a node that writes records to a server. `write` is called for one list at a time, with the
 * records in their order of arrival, again after an outage, and never in a dry run.
 * @param intent What a dry run reports in place of the write, such as the table.
 */
export function recordSink<Client>(
  options: RecordOptions,
  node: NodeInfo,
  connection: Connection<unknown, Client>,
  write: WriteRecords<Client>,
  intent: Intent = {},
): Step {
  const queue = new WriteQueue(node, connection, write);
  return inOrder(
    recordStep(options, node, async (batch) => {
      if (batch.records.length === 0) return;
      if (batch.run.isDryRun) return batch.run.wouldHave({ ...intent, records: batch.records.length });
      const records = batch.records.map((value) => new PendingRecord(value));
      await queue.write(batch.run, records);
      records.forEach(({ failure }, index) => failure && batch.fail(index, failure));
    }),
  );
}

interface Waiting {
  readonly records: readonly PendingRecord[];
  begin?: () => void;
}

const isOpen = (record: PendingRecord): boolean => !record.isSettled;

/** The run at the head of the queue writes, and takes the records of those behind it along. */
class WriteQueue<Client> {
  private readonly queue: Waiting[] = [];

  constructor(
    private readonly node: NodeInfo,
    private readonly connection: Connection<unknown, Client>,
    private readonly writeRecords: WriteRecords<Client>,
  ) {}

  async write(run: Run, records: readonly PendingRecord[]): Promise<void> {
    const waiting: Waiting = { records };
    try {
      if (this.queue.push(waiting) > 1) await this.turnOf(waiting, run);
      if (records.some(isOpen)) await this.lead(run, records);
    } finally {
      this.queue.splice(this.queue.indexOf(waiting), 1);
      this.queue[0]?.begin?.();
    }
  }

  private turnOf(waiting: Waiting, { signal }: Run): Promise<void> {
    return untilAborted(new Promise<void>((resolve) => (waiting.begin = resolve)), signal).catch(() => {
      const { label, outage = 'earlier records are being written' } = this.node;
      throw new RunInterruptedError(`${label} is still waiting for its destination: ${outage}`);
    });
  }

  private async lead(run: Run, own: readonly PendingRecord[]): Promise<void> {
    let hasCompany = false;
    try {
      await this.connection.use(run, (client) => {
        hasCompany = this.queue.length > 1;
        return this.writeAll(client, this.gather(), run);
      });
    } catch (error) {
      if (!hasCompany || error instanceof RunInterruptedError) throw error;
      // The records of another run may have been at fault.
      await this.connection.use(run, (client) => this.writeAll(client, own.filter(isOpen), run));
    }
  }

  private gather(): PendingRecord[] {
    const gathered: PendingRecord[] = [];
    for (const { records } of this.queue) {
      for (const record of records) if (isOpen(record)) gathered.push(record);
      if (gathered.length >= RECORDS_PER_WRITE) break;
    }
    return gathered;
  }

  private async writeAll(client: Client, records: readonly PendingRecord[], run: Run): Promise<void> {
    if (records.length > 0) await this.writeRecords(client, records, run.signal);
    for (const record of records) record.confirm();
  }
}
