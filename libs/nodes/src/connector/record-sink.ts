import type { Intent, NodeInfo, Step } from '@dataflow-host/pipeline';
import { recordStep } from '../records/record-step';
import type { RecordOptions } from '../records/record.options';
import type { Connection } from './connector';
import { inOrder } from './in-order';
import { PendingRecord, type WriteRecords } from './pending-record';
import { WriteQueue } from './write-queue';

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
      const { array } = batch;
      if (array.length === 0) return;
      if (batch.run.isDryRun) return batch.run.wouldHave({ ...intent, records: array.length });
      const records = new Array<PendingRecord>(array.length);
      for (let index = 0; index < records.length; index++) records[index] = new PendingRecord(array, index);
      await queue.write(batch.run, records);
      records.forEach(({ failure }, index) => failure && batch.fail(index, failure));
    }),
  );
}
