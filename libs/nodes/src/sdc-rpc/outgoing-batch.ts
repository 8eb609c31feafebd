import { createHash } from 'node:crypto';
import { JsonArray, JsonObject, jsonLines } from '@dataflow-host/pipeline';
import { ORIGIN_KEY } from '../records/origin';
import type { RecordBatch } from '../records/record-batch';
import { encodeBatch } from './batch-codec';
import { COMPRESSIONS, type ContentType } from './compression';
import { DOCUMENT_TYPE } from './protocol';

/** The records of one request, in whichever content type its receiver takes. */
export class OutgoingBatch {
  readonly key: string;
  private readonly document: Buffer;
  private readonly bodies = new Map<string, Buffer>();

  /** It takes the records from `start` up to `end`. */
  constructor(
    private readonly batch: RecordBatch,
    private readonly sender: string,
    private readonly start: number,
    private readonly end: number,
    readonly isCompressed: boolean,
  ) {
    const { array, origin } = batch;
    const records = end - start === array.length ? array : JsonArray.of(array.items.slice(start, end));
    const document = JsonObject.of({ records, [ORIGIN_KEY]: origin?.slice(start, end) });
    this.document = Buffer.concat(jsonLines(JsonArray.of([document])));
    this.key = createHash('sha256').update(`${sender}\n${start}\n`).update(this.document).digest('hex');
  }

  bodyAs(contentType: ContentType): Buffer {
    const { batch, sender, start, end, bodies } = this;
    if (!bodies.has(contentType)) {
      const plain = contentType === DOCUMENT_TYPE ? this.document : encodeBatch(batch, sender, start, end);
      bodies.set(contentType, this.isCompressed ? COMPRESSIONS[contentType].compress(plain) : plain);
    }
    return bodies.get(contentType)!;
  }
}
