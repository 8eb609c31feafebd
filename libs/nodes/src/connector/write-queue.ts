import { HandBackError } from '@dataflow-host/common';
import { type NodeInfo, rethrowWithEffect, type Run } from '@dataflow-host/pipeline';
import type { Connection } from './connector';
import { isOpen, type PendingRecord, type WriteRecords } from './pending-record';
import { untilAborted } from './until-aborted';

/** Batches that wait are written together, until they have this many records. */
const RECORDS_PER_WRITE = 1500;

interface Waiting {
  readonly run: Run;
  readonly records: readonly PendingRecord[];
  /** A write has begun that may hold its records. */
  isSent?: boolean;
  begin?: () => void;
  endOutageWait?: () => void;
}

/** The run at the head of the queue writes, and takes the records of those behind it along. */
export class WriteQueue<Client> {
  private readonly queue: Waiting[] = [];
  private isInOutage = false;

  constructor(
    private readonly node: NodeInfo,
    private readonly connection: Connection<unknown, Client>,
    private readonly writeRecords: WriteRecords<Client>,
  ) {}

  async write(run: Run, records: readonly PendingRecord[]): Promise<void> {
    const waiting: Waiting = { run, records };
    const { queue } = this;
    try {
      queue.push(waiting);
      if (this.isInOutage) this.shareOutage(true);
      if (queue.length > 1) await this.turnOf(waiting);
      if (records.some(isOpen)) await this.lead(waiting);
    } catch (error) {
      rethrowWithEffect(error, waiting.isSent === true);
    } finally {
      waiting.endOutageWait?.();
      queue.splice(queue.indexOf(waiting), 1);
      if (queue.length === 0) this.isInOutage = false;
      queue[0]?.begin?.();
    }
    // The next write sets out first, so that the server works while this run's source reads on.
    if (queue.length > 0) await new Promise(setImmediate);
  }

  private turnOf(waiting: Waiting): Promise<void> {
    const turn = new Promise<void>((resolve) => (waiting.begin = resolve));
    return untilAborted(turn, waiting.run.signal).catch(() => {
      const { label, outage = 'earlier records are being written' } = this.node;
      throw new HandBackError(`${label} is still waiting for its destination: ${outage}`);
    });
  }

  private async lead({ run, records }: Waiting): Promise<void> {
    let hasCompany = false;
    try {
      await this.persist(run, () => {
        hasCompany = this.queue.length > 1;
        return this.gather();
      });
    } catch (error) {
      if (!hasCompany || error instanceof HandBackError) throw error;
      // The records of another run may have been at fault.
      await this.persist(run, () => records.filter(isOpen));
    }
  }

  private async persist(run: Run, openRecords: () => PendingRecord[]): Promise<void> {
    const attempt = async (client: Client): Promise<void> => {
      const records = openRecords();
      if (records.length > 0) await this.writeRecords(client, records, run.signal);
      for (const record of records) record.confirm();
    };
    await this.connection.use(run, attempt, () => this.shareOutage(true));
    if (this.isInOutage) this.shareOutage(false);
  }

  private gather(): PendingRecord[] {
    const gathered: PendingRecord[] = [];
    for (const waiting of this.queue) {
      waiting.isSent = true;
      for (const record of waiting.records) if (isOpen(record)) gathered.push(record);
      if (gathered.length >= RECORDS_PER_WRITE) break;
    }
    return gathered;
  }

  /** The runs in the queue wait out the head's outage too: their time limits rest, and a stop hands them back. */
  private shareOutage(isInOutage: boolean): void {
    this.isInOutage = isInOutage;
    for (const waiting of this.queue) {
      if (!isInOutage) waiting.endOutageWait?.();
      waiting.endOutageWait = isInOutage
        ? (waiting.endOutageWait ?? waiting.run.beginWait('outage'))
        : undefined;
    }
  }
}
