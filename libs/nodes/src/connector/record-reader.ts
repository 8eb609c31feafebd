import type { StateStore } from '@dataflow-host/event-hub';
import type { DataError, Json } from '@dataflow-host/pipeline';

/** Where one connection of a source puts its records. */
export interface Feed<Receipt> {
  /** One durable text, which follows the work from replica to replica. */
  readonly state: StateStore;
  /** Aborts when the feed takes no more records: the connection is lost, or the source stops. */
  readonly signal: AbortSignal;
  /**
   * Returns a promise only if the source should wait before it adds more.
   * @param receipt What `acknowledge` gets back for the record.
   */
  add(record: Json, receipt?: Receipt, bytes?: number): Promise<void> | undefined;
  /** As `add`, for what arrived and is no record. It becomes an error record, and is acknowledged in its turn. */
  reject(text: string, failure: DataError, receipt?: Receipt): Promise<void> | undefined;
  /** Says that the connection is of no more use. It is closed, and opened again after a pause. */
  lost(reason: Error): void;
}

/** How to read records from one kind of server. */
export interface RecordReader<Client, Receipt> {
  /** The most records in one run. The default is 1000. */
  readonly batchSize?: number;
  /** Resolves once the server is sending to `feed`. It should give up when the feed's signal aborts. */
  connect(feed: Feed<Receipt>): Promise<Client>;
  /** The runs of these records are confirmed, and so are all before them. */
  acknowledge?(client: Client, receipts: readonly Receipt[]): unknown;
  /** For `--once`: resolves when all that the server sent before this call has arrived. */
  flush?(client: Client): Promise<unknown>;
  close(client: Client): unknown;
}
