import { once } from 'node:events';
import { ignore, messageOf, pause } from '@dataflow-host/common';
import type { TriggerHost } from '@dataflow-host/dataflow';
import type { StateStore } from '@dataflow-host/event-hub';
import { JsonArray, JsonObject, type NodeInfo } from '@dataflow-host/pipeline';
import { type Batch, Batcher, sizeOf } from './batcher';
import type { Feed, RecordReader } from './record-reader';
import { untilAborted } from './until-aborted';

const QUIET_MS = 500;

/** The time in which this replica holds the source's lease. */
export interface Term<Client, Receipt> {
  readonly host: TriggerHost;
  readonly node: NodeInfo;
  readonly reader: RecordReader<Client, Receipt>;
  readonly held: AbortSignal;
  readonly state: StateStore;
}

/** One connection, from its start to the last acknowledgement. */
export class Reading<Client, Receipt> {
  private readonly over = new AbortController();
  private readonly batcher: Batcher<Receipt>;
  private readonly client: Promise<Client>;
  private added = 0;

  constructor(private readonly term: Term<Client, Receipt>) {
    const { node, reader, state } = term;
    const { signal } = this.over;
    const lost = (reason: Error): void => this.over.abort(reason);
    this.batcher = new Batcher({
      batchSize: reader.batchSize ?? 1000,
      run: (batch) => this.run(batch),
      acknowledge: async ({ receipts }) =>
        receipts.length > 0 && reader.acknowledge?.(await this.client, receipts),
      onFailure: lost,
    });
    const feed: Feed<Receipt> = {
      state,
      signal,
      lost,
      add: (record, receipt, bytes = 0) => this.take(record, receipt, bytes),
      reject: (text, { code, message }, receipt) =>
        this.take(text, receipt, text.length, { code, message, node }),
    };
    this.client = Promise.resolve().then(() => reader.connect(feed));
  }

  /** Throws when the connection is over, unless `--once` has read all. What has arrived is run in any case. */
  async read(onConnected: () => void): Promise<void> {
    const { host, node, reader, held } = this.term;
    const { signal } = this.over;
    const stop = (): void => this.over.abort(held.reason);
    held.addEventListener('abort', stop);
    let client: Client | undefined;
    try {
      client = await untilAborted(this.client, signal);
      onConnected();
      node.reportOutage(undefined);
      await untilAborted<unknown>(host.isOnce ? this.readAll(client) : once(signal, 'abort'), signal);
      signal.throwIfAborted();
    } catch (error) {
      // The runs in hand may take long, and the outage should not wait for them.
      if (!held.aborted) node.reportOutage(messageOf(error));
      throw error;
    } finally {
      held.removeEventListener('abort', stop);
      this.over.abort();
      await this.batcher.settled();
      const closing = this.client.then((connected) => reader.close(connected)).catch(ignore);
      if (client !== undefined) await closing;
    }
  }

  /** A server holds back messages until earlier ones are acknowledged, so it has no more only when it sends none then. */
  private async readAll(client: Client): Promise<void> {
    const { reader } = this.term;
    const { signal } = this.over;
    await pause(QUIET_MS, signal);
    for (let before = -1; before < this.added && !signal.aborted;) {
      before = this.added;
      await this.batcher.settled();
      await (reader.flush?.(client) ?? pause(QUIET_MS, signal));
    }
  }

  private take(...arrival: Parameters<Batcher<Receipt>['add']>): Promise<void> | undefined {
    this.added++;
    return this.over.signal.aborted ? undefined : this.batcher.add(...arrival);
  }

  private async run(batch: Batch<Receipt>): Promise<void> {
    const { host, node } = this.term;
    const { records, rejected } = batch;
    await host.run({
      input: JsonObject.of({ records: JsonArray.of(records) }),
      onFailure: 'error-route',
      // To run the batch again for its error records' sake would repeat its good ones.
      waitsForErrorStore: !host.isOnce,
      recordCount: sizeOf(batch),
      rejected,
      skipNodes: records.length === 0,
    });
    node.counts.input += sizeOf(batch);
    node.counts.output += records.length;
    node.counts.error += rejected.length;
  }
}
