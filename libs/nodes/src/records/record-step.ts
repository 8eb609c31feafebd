import { HandBackError } from '@dataflow-host/common';
import {
  DataContext,
  DataError,
  describeJson,
  type Json,
  JsonArray,
  JsonObject,
  type Lineage,
  type NodeInfo,
  Path,
  type Run,
  runRounds,
  type Step,
  TableArray,
  type TableStep,
  TargetPath,
} from '@dataflow-host/pipeline';
import { Origin, ORIGIN_KEY, type RecordSource, rejectionPlace } from './origin';
import { realigned } from './reordering';
import { DEFAULT_RECORDS_PATH, type RecordOptions, type RecordPathOptions } from './record.options';
import { type RecordBatch, RecordContext, type RecordFailure, type Shortcut } from './record-batch';

type BatchOptions = RecordPathOptions & Partial<RecordOptions>;

/**
 * The step of a node that works on records. It finds them, applies `onRecordError` to those that `work`
 * fails, keeps the counters, and leaves the others in the document with their lines.
 */
export function recordStep(
  options: BatchOptions,
  node: NodeInfo,
  work: (batch: RecordBatch) => void | Promise<void>,
): Step {
  const holder = new Path(options.path.text, { steps: options.path.steps.slice(0, -1) });
  return (context) => {
    const batch = new Batch(context, options, node, holder);
    try {
      batch.open();
      const waiting = work(batch);
      if (!waiting) return batch.commit();
      return waiting.then(
        () => batch.commit(),
        (error) => batch.abandon(error),
      );
    } catch (error) {
      batch.abandon(error);
    }
  };
}

class Batch implements RecordBatch {
  readonly run: Run;
  array = JsonArray.empty;
  origin?: Origin;
  private readonly path: TargetPath;
  private readonly isWithinRecord: boolean;
  private isArray = false;
  /** Of an array of the run's own records. */
  private lineage?: Lineage;
  private replaced?: Json[];
  private replacedRows?: Map<number, Json>;
  private shortcut?: Shortcut;
  private failures?: Map<number, RecordFailure>;

  /** @param holder The path of the object that holds the records and their origin. */
  constructor(
    private readonly context: DataContext,
    private readonly options: BatchOptions,
    private readonly node: NodeInfo,
    private readonly holder: Path,
  ) {
    this.run = context.run;
    this.isWithinRecord = context instanceof RecordContext;
    this.path = this.isWithinRecord && options.path === DEFAULT_RECORDS_PATH ? TargetPath.root : options.path;
  }

  get effects(): DataContext['effects'] {
    return this.context.effects;
  }

  get records(): readonly Json[] {
    return this.array.items;
  }

  get hasFailures(): boolean {
    return this.failures !== undefined;
  }

  open(): void {
    const { context, path } = this;
    const value = context.read(path);
    const isTheRecord = path !== this.options.path;
    if (value instanceof JsonArray && !isTheRecord) {
      this.isArray = true;
      this.array = value;
      if (!this.isWithinRecord) this.lineage = this.run.records.lineageOf(value);
      this.origin = Origin.read(this.originOf(value), this.array.length);
    } else if (value instanceof JsonObject || isTheRecord) {
      this.array = JsonArray.of([value ?? null]);
    } else {
      throw new DataError(
        'NO_RECORDS',
        `Expected an array of records or one object at '${path.text}', but it is ${describeJson(value)}`,
      );
    }
    if (!this.isWithinRecord) this.run.records.admit(this.node, this.array.length);
  }

  sourceOf(index: number): RecordSource | undefined {
    return this.origin?.sourceOf(index);
  }

  takeShortcut(step: TableStep | undefined, isDraft = false): Shortcut | undefined {
    const { array, run } = this;
    const result = step && array instanceof TableArray && !run.onRead ? array.through(step) : undefined;
    if (!result) return undefined;
    // A record that fails the run must find the later ones untouched.
    if (!isDraft && result.doubtful.length > 0 && this.options.onRecordError === 'StopPipeline')
      return undefined;
    return (this.shortcut = isDraft ? { ...result, array: result.array.drafted() } : result);
  }

  forEach(
    indexes: readonly number[] | undefined,
    parallelism: number,
    round: (index: number) => void | Promise<void>,
  ) {
    if (!indexes) return runRounds(this.run, this.array.length, parallelism, round);
    return runRounds(this.run, indexes.length, parallelism, (number) => round(indexes[number]!));
  }

  replace(index: number, record: Json): void {
    if (this.shortcut) (this.replacedRows ??= new Map()).set(index, record);
    else (this.replaced ??= this.records.slice())[index] = record;
  }

  fail(index: number, failure: RecordFailure): void {
    const mode = this.options.onRecordError;
    // A lone object cannot drop out of its document, and a part of a record is no error record of its own.
    if (!this.isArray || mode === 'StopPipeline' || (this.isWithinRecord && mode === 'ToError')) {
      throw new DataError(failure.code, this.describe(index, failure));
    }
    (this.failures ??= new Map()).set(index, failure);
  }

  commit(): void {
    const { context, failures, origin, replaced, lineage } = this;
    const { counts } = this.node;
    counts.input += this.array.length;
    counts.output += this.array.length - (failures?.size ?? 0);
    if (!failures && !replaced && !this.shortcut) return;
    if (!this.isArray) return context.set(this.path, replaced![0]!);
    if (failures) this.report(failures);
    const failed = [...(failures?.keys() ?? [])].sort((a, b) => a - b);
    const records = this.changed().without(failed);
    if (lineage) this.run.records.derive(records, { ...lineage, records: lineage.records.without(failed) });
    context.set(this.path, records);
    if (origin) this.align(records, origin.without(failed));
  }

  /** The node fails, and all its records with it. An interrupted node runs again and is counted then. */
  abandon(error: unknown): never {
    if (!(error instanceof HandBackError)) {
      const count = Math.max(this.array.length, 1);
      this.node.counts.input += count;
      this.node.counts.error += count;
    }
    throw error;
  }

  private changed(): JsonArray {
    const { replaced, replacedRows, shortcut } = this;
    if (!shortcut) return replaced ? JsonArray.of(replaced) : this.array;
    const indexes = [...(replacedRows?.keys() ?? [])].sort((a, b) => a - b);
    return shortcut.array.edited(indexes, (index) => replacedRows!.get(index));
  }

  private report(failures: Map<number, RecordFailure>): void {
    const { node, run } = this;
    if (this.options.onRecordError === 'Discard') {
      node.counts.discarded += failures.size;
      if (!this.isWithinRecord) run.records.discard(failures.size);
      return;
    }
    node.counts.error += failures.size;
    // In the records' order, which parallel rounds need not have kept.
    for (const [index, failure] of [...failures].sort(([a], [b]) => a - b)) {
      const place = rejectionPlace(this.sourceOf(index));
      const record = this.array.at(index)!;
      const { lineage } = this;
      run.records.reject({
        code: failure.code,
        message: failure.message,
        file: place?.file,
        line: place?.line,
        identity: place?.identity,
        record,
        arrival: lineage && {
          array: lineage.array,
          record: lineage.records === this.array ? record : lineage.records.at(index)!,
        },
        node: failure.node ?? node,
      });
    }
  }

  private describe(index: number, { message, node }: RecordFailure): string {
    const cause = node ? `${node.label}: ${message}` : message;
    if (!this.isArray) return cause;
    const source = this.sourceOf(index);
    return `${source ? `${source.file}, line ${source.line}` : `${this.path.text}[${index}]`}: ${cause}`;
  }

  private originOf(records: JsonArray): Json | undefined {
    const held = this.path.isRoot ? undefined : this.context.read(this.holder);
    const written = held instanceof JsonObject ? held.get(ORIGIN_KEY) : undefined;
    if (written === undefined) return undefined;
    const origin = realigned(this.context, this.holder, records, written);
    if (origin !== written) this.align(records, origin);
    return origin;
  }

  private align(records: JsonArray, origin: Json): void {
    this.context.update(this.holder, (held) => (held as JsonObject).with(ORIGIN_KEY, origin));
    this.context.alignment = { records, origin };
  }
}
