export const BATCH_PATH = '/ipc/v1';
export const PING_PATH = '/ping';
export const CONTENT_TYPE = 'application/binary';

export const ID_HEADER = 'X-SDC-APPLICATION-ID';
export const COMPRESSION_HEADER = 'X-SDC-COMPRESSION';
export const FRAGMENTABLE_HEADER = 'X-SDC-JSON1-FRAGMENTABLE';
export const PING_HEADER = 'X-SDC-PING';
/** Our own. It asks for "102 Processing" once the batch has its place among the runs. Data Collector ignores it. */
export const IN_ORDER_HEADER = 'X-Dataflow-In-Order';
/** Our own. A receiver names there a further content type that it takes. */
export const ACCEPTS_HEADER = 'X-Dataflow-Accepts';
/** Our own. It is the same whenever a batch is sent again, in either content type. */
export const BATCH_KEY_HEADER = 'X-Dataflow-Batch-Key';
/** A batch as plain JSON, which is a sixth as long as with Data Collector's typed fields. */
export const DOCUMENT_TYPE = 'application/vnd.dataflow-host.batch.v1+json';

/** Answered with 413, which makes our sender halve the batch. */
export class BatchTooLargeError extends Error {
  override readonly name = 'BatchTooLargeError';

  constructor(limitBytes: number) {
    super(`The batch is larger than the limit of ${limitBytes / 1e6} MB (maxBatchMegabytes)`);
  }
}

/** Answered with 400, which makes our sender use typed fields, where a record that cannot be read fails alone. */
export class UnreadableDocumentError extends Error {
  override readonly name = 'UnreadableDocumentError';
}
