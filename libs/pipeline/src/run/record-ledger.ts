import type { NodeInfo } from './node-info';
import type { Json } from '../document/json';
import type { JsonArray } from '../document/json-array';

/** One record that failed while its run went on. */
export interface RejectedRecord {
  /** The record as it entered. */
  readonly record: Json;
  /** The record before the record nodes of the run changed it, and the array that held it then. */
  readonly arrival?: { readonly record: Json; readonly array: JsonArray };
  readonly code: string;
  readonly message: string;
  readonly node?: NodeInfo;
  readonly file?: string;
  readonly line?: number;
  /**
   * Tells this record from an equal one, and is the same whenever it is read again. Without it, the
   * error's id rests on the message that started the run.
   */
  readonly identity?: string;
}

/** Where the records of an array come from, when record nodes have changed or dropped some. */
export interface Lineage {
  readonly array: JsonArray;
  /** One of `array` for each record that is left. */
  readonly records: JsonArray;
}

/** Input always equals the sum of the other three, once nothing is under way. */
export interface RecordCounts {
  input: number;
  output: number;
  error: number;
  discarded: number;
}

export const noRecords = (): RecordCounts => ({ input: 0, output: 0, error: 0, discarded: 0 });

export function addCounts(total: RecordCounts, counts: RecordCounts): void {
  total.input += counts.input;
  total.output += counts.output;
  total.error += counts.error;
  total.discarded += counts.discarded;
}

/** What became of a run's records. A run that no node or trigger splits into records counts as one. */
export class RecordLedger {
  readonly rejected: RejectedRecord[] = [];
  private discarded = 0;
  private admitted = 0;
  private gate?: object;
  private latest?: { readonly result: JsonArray; readonly lineage: Lineage };

  lineageOf(array: JsonArray): Lineage {
    return this.latest?.result === array ? this.latest.lineage : { array, records: array };
  }

  /** Notes the array that a record node leaves to the next one. */
  derive(result: JsonArray, lineage: Lineage): JsonArray {
    this.latest = { result, lineage };
    return result;
  }

  /** Says that `by` takes in records. Later nodes see the same ones again, so only the first caller counts. */
  admit(by: object, count: number): void {
    if ((this.gate ??= by) === by) this.admitted += count;
  }

  /** The record goes to the error pipeline when the run ends, or confirms its sends. */
  reject(rejection: RejectedRecord): void {
    this.rejected.push(rejection);
  }

  discard(count = 1): void {
    this.discarded += count;
  }

  counts(outcome: 'succeeded' | 'failed'): RecordCounts {
    const { discarded } = this;
    const input = Math.max(this.gate ? this.admitted : 1, this.rejected.length + discarded);
    const error = outcome === 'failed' ? input - discarded : this.rejected.length;
    return { input, output: input - error - discarded, error, discarded };
  }
}
