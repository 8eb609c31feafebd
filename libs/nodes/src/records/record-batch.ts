import {
  DataContext,
  type DraftRow,
  type Json,
  JsonArray,
  type NodeInfo,
  type Run,
  TableArray,
  type TableStep,
} from '@dataflow-host/pipeline';
import type { Origin, RecordSource } from './origin';

/** A context whose document is one record. It has no parent, so a missing field stays missing. */
export class RecordContext extends DataContext {
  constructor(
    private readonly batch: RecordBatch,
    private readonly index: number,
    row?: DraftRow,
  ) {
    super(batch.run, row ?? batch.array.at(index)!);
    this.ownLevels = row ? 1 : 0;
    this.effects = batch.effects;
  }

  get source(): RecordSource | undefined {
    return this.batch.sourceOf(this.index);
  }
}

export interface RecordFailure {
  readonly code: string;
  readonly message: string;
  /** The node that failed, if it is not the record node itself. */
  readonly node?: NodeInfo;
}

/** The records after a step for tables, and the ascending indexes of those that it left to their node. */
export interface Shortcut {
  readonly array: TableArray;
  readonly doubtful: readonly number[];
}

/** The records that one node has in hand. */
export interface RecordBatch {
  readonly run: Run;
  readonly effects: DataContext['effects'];
  /** As they entered the node. */
  readonly records: readonly Json[];
  /** The same, of which those that are rows of a table become objects only when they are asked for. */
  readonly array: JsonArray;
  readonly origin?: Origin;
  /**
   * Applies `step` to the records that are rows of a table. Undefined if it cannot.
   * @param isDraft Nodes will go on to write to those rows.
   */
  takeShortcut(step: TableStep | undefined, isDraft?: boolean): Shortcut | undefined;
  /** Calls `round` for each of `indexes`, or without them for each record. */
  forEach(
    indexes: readonly number[] | undefined,
    parallelism: number,
    round: (index: number) => void | Promise<void>,
  ): void | Promise<void>;
  readonly hasFailures: boolean;
  sourceOf(index: number): RecordSource | undefined;
  replace(index: number, record: Json): void;
  /** Takes the record out of the batch, or throws if its failure is to fail the node. */
  fail(index: number, failure: RecordFailure): void;
}
