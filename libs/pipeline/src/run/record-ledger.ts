import type { NodeInfo } from '../compile/node-info';
import type { Json } from '../document/json';

/** One record that failed while its run went on. */
export interface RejectedRecord {
  /** The record as it entered. */
  readonly record: Json;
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

/** Input always equals the sum of the other three, once nothing is under way. */
export interface RecordCounts {
  input: number;
  output: number;
  error: number;
  discarded: number;
}

export const noRecords = (): RecordCounts => ({ input: 0, output: 0, error: 0, discarded: 0 });

/** What became of a run's records. A run that no node or trigger splits into records counts as one. */
export class RecordLedger {
  readonly rejected: RejectedRecord[] = [];
  private discarded = 0;
  private admitted = 0;
  private gate?: object;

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
