import { randomUUID } from 'node:crypto';
import { ignore } from '@dataflow-host/common';
import {
  type DataContext,
  type NodeScope,
  Option,
  parseJson,
  type Path,
  PipelineNode,
  type Run,
  type Step,
  stringifyJson,
  type TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import { inOrder } from '../connector';
import { RecordContext } from '../records/record-batch';
import { digestKey, keyAt } from './key';
import type { KeySpace } from './key-space';
import { DAY_MS, KeyOptions, KeySpaces } from './key-spaces';

/** For how long an input that comes again gets the answer that it got the first time. */
const KEEP_RECEIPT_MS = 7 * DAY_MS;

class RememberOptions extends KeyOptions {
  @Option(types.path, 'The value to keep. If it is missing or null, the one that is kept stays.', {
    required: true,
  })
  path!: Path;

  @Option(types.targetPath, 'Where the value that was kept before goes. It is null if there was none.')
  previousTargetPath?: TargetPath;

  @Option(types.duration, 'How long a value is kept after its key was last seen.')
  @Min(1, { message: 'A value must be kept for longer than no time' })
  keep = 400 * DAY_MS;
}

@PipelineNode({
  type: 'Remember@1',
  summary:
    'Keeps a value for each key, and gives the one that it kept before. ' +
    'A message or a row that is delivered again gets the same one again, and changes nothing.',
  options: RememberOptions,
  hostOnly: true,
})
export class RememberNode implements Transformation<RememberOptions> {
  constructor(private readonly spaces: KeySpaces) {}

  compile(options: RememberOptions, scope: NodeScope<RememberOptions>): Step {
    const { keyPath, path, previousTargetPath, keep } = options;
    const keys = this.spaces.of(scope, options, [keyPath, path]);
    const memory = new Memory(keys, keep);

    return inOrder(async (context) => {
      const previous = await memory.exchange(
        context,
        keyAt(context, keyPath),
        stringifyJson(context.read(path) ?? null),
      );
      if (previousTargetPath) context.set(previousTargetPath, parseJson(previous, Infinity));
    }, 'batches');
  }
}

/** Beside each new value goes a receipt: the value that was given out, under a key that names the input. */
class Memory {
  private readonly lastExchanges = new Map<string, Promise<unknown>>();
  private readonly visits = new WeakMap<Run, Map<string, number>>();

  constructor(
    private readonly keys: KeySpace,
    private readonly keepMs: number,
  ) {}

  /** JSON text in and out. Exchanges for one key take turns, in the order of their calls. */
  exchange(context: DataContext, key: string, value: string): Promise<string> {
    const receipt = this.receiptFor(context, key, value);
    const earlier = this.lastExchanges.get(key) ?? Promise.resolve();
    const exchange = earlier.then(() => this.swap(context.run, key, value, receipt));
    const last: Promise<unknown> = exchange
      .catch(ignore)
      .then(() => this.lastExchanges.get(key) === last && this.lastExchanges.delete(key));
    this.lastExchanges.set(key, last);
    return exchange;
  }

  private async swap(run: Run, key: string, value: string, receipt?: string): Promise<string> {
    const { keys, keepMs } = this;
    for (;;) {
      run.throwIfStopped();
      const [kept, given] = await keys.read(run, receipt ? [key, receipt] : [key]);
      // A run that is repeated may have fetched another value. That one is kept, unless a later input has come.
      const isCorrection = given?.version === kept?.version && value !== 'null' && value !== kept?.value;
      if (given && !isCorrection) return given.value;
      const previous = (given ?? kept)?.value ?? 'null';
      const isWritten = await keys.write(run, {
        key,
        value: value === 'null' ? previous : value,
        version: randomUUID(),
        keepMs,
        over: kept ? [kept.version] : [],
        alongside: receipt
          ? { key: receipt, value: previous, keepMs: Math.min(keepMs, KEEP_RECEIPT_MS) }
          : undefined,
      });
      if (isWritten) return previous;
    }
  }

  /** A row is known by its file and line, since after a restart it may come in another batch. */
  private receiptFor(context: DataContext, key: string, value: string): string | undefined {
    const { run } = context;
    const row = context instanceof RecordContext ? context.source : undefined;
    const input = row ?? run.outside.inputId;
    if (!input) return undefined;
    // The rounds of a loop may come in another order next time, so only their values tell them apart.
    const id = digestKey(JSON.stringify([input, key, row || context.isWholeDocument ? null : value]));
    // A loop may bring the same key and value here twice.
    const visits = this.visits.get(run) ?? new Map<string, number>();
    const visit = (visits.get(id) ?? 0) + 1;
    this.visits.set(run, visits.set(id, visit));
    return `${id}.${visit}`;
  }
}
