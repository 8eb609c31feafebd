import { ignore, webFetch } from '@dataflow-host/common';
import {
  type CompiledPipeline,
  DataError,
  DataPipelineException,
  fromPlain,
  type Intent,
  type Json,
  JsonObject,
  type NodeInfo,
  type NodeVisit,
  type Outside,
  type RecordCounts,
  Run,
  type RunDebugger,
  stringifyJson,
} from '@dataflow-host/pipeline';
import { describeFailure, excerptOf, nameOf, type NodeName, type RejectionExcerpt } from './run-history';
import { type Excerpt, secrets } from './secrets';

const TIMEOUT_MS = 30_000;
const MOST_INNER_STEPS = 200;
const MOST_REJECTIONS = 100;
const LONGEST_DOCUMENT = 64 * 1024;

interface TrialStep {
  readonly node: NodeName;
  /** Absent if it is the document of the previous step. */
  readonly before?: Excerpt;
  readonly document: Excerpt;
  readonly durationMs: number;
  readonly error?: string;
}

/** What one node would have sent, called or written. */
interface NotMade {
  readonly node: NodeName;
  readonly first: Excerpt;
  count: number;
}

export interface Trial {
  readonly steps: readonly TrialStep[];
  readonly omittedSteps: number;
  readonly output?: Excerpt;
  readonly error?: string;
  readonly failedStep?: number;
  readonly records: RecordCounts;
  readonly rejected: readonly RejectionExcerpt[];
  readonly omittedRejections: number;
  readonly discarded: readonly { node: NodeName; count: number }[];
  readonly notMade: readonly NotMade[];
  readonly durationMs: number;
}

const refuse = (): Promise<never> =>
  Promise.reject(new DataError('TRIAL_RUN', 'A trial run changes nothing outside its pipeline'));

/** Nodes skip their sends in a dry run. One that does not is stopped here. */
const readOnly: Outside = {
  sendEvent: refuse,
  call: refuse,
  fetch: (url, init) =>
    /^(?:GET|HEAD|OPTIONS)$/.test(init.method ?? 'GET') ? webFetch(url, init) : refuse(),
};

/** Runs `pipeline`, which must be a copy made for this, without side effects, and closes it. */
export async function runTrial(pipeline: CompiledPipeline, input: Json): Promise<Trial> {
  const log = new TrialLog(pipeline);
  const run = new Run({
    outside: readOnly,
    isDryRun: true,
    timeoutMs: TIMEOUT_MS,
    observer: (visit) => log.visited(visit),
  });
  run.debugger = log;
  const outcome = await pipeline.execute(input, run).then(
    (output) => ({ output: shown(output) }),
    (failure) => ({ error: describeFailure(failure), failedStep: log.stepThatFailed(failure) }),
  );
  const durationMs = performance.now() - run.startedAt;
  await pipeline.close();
  const { rejected } = run.records;
  return {
    steps: log.steps,
    omittedSteps: log.omittedSteps,
    ...outcome,
    records: run.records.counts('error' in outcome ? 'failed' : 'succeeded'),
    rejected: rejected.slice(0, MOST_REJECTIONS).map(excerptOf),
    omittedRejections: Math.max(rejected.length - MOST_REJECTIONS, 0),
    discarded: pipeline.allNodes.map(discardsOf).filter(({ count }) => count > 0),
    notMade: [...log.notMade.values()],
    durationMs,
  };
}

/** A node's counts include those of the nodes within it. */
function discardsOf(node: NodeInfo): { node: NodeName; count: number } {
  const within = node.children.reduce((sum, { counts }) => sum + counts.discarded, 0);
  return { node: nameOf(node), count: node.counts.discarded - within };
}

class TrialLog implements RunDebugger {
  readonly steps: TrialStep[] = [];
  readonly notMade = new Map<NodeInfo, NotMade>();
  omittedSteps = 0;
  private innerSteps = 0;
  private lastDocument?: Json;
  private entered?: NodeInfo;

  constructor(private readonly pipeline: CompiledPipeline) {}

  visited({ node, before, after, milliseconds, error }: NodeVisit): void {
    if (!this.pipeline.nodes.includes(node) && ++this.innerSteps > MOST_INNER_STEPS)
      return void this.omittedSteps++;
    this.steps.push({
      node: nameOf(node),
      before: before === this.lastDocument ? undefined : shown(before),
      document: shown(after),
      durationMs: milliseconds,
      error: error ? describeFailure(error) : undefined,
    });
    this.lastDocument = after;
  }

  /** Steps that only rejected a record have an error too, and the failing one may have been left out. */
  stepThatFailed(failure: unknown): number | undefined {
    if (this.steps.length === 0) return undefined;
    const id = failure instanceof DataPipelineException ? failure.node.id : undefined;
    const index = this.steps.findLastIndex(({ node, error }) => node.id === id && error !== undefined);
    return index < 0 || this.omittedSteps > 0 ? this.steps.length - 1 : index;
  }

  enter(node: NodeInfo): () => void {
    this.entered = node;
    return ignore;
  }

  withheld(intent: Intent): void {
    const node = this.entered!;
    const known = this.notMade.get(node);
    if (known) known.count++;
    else this.notMade.set(node, { node: nameOf(node), count: 1, first: shown(intentAsJson(intent)) });
  }

  rounds: RunDebugger['rounds'] = (round) => round;
  logged = ignore;
}

function intentAsJson(intent: Intent): Json {
  const members = Object.entries(intent).map(
    ([key, value]) => [key, typeof value === 'number' ? fromPlain(value) : value] as const,
  );
  return JsonObject.of(Object.fromEntries(members));
}

function shown(document: Json): Excerpt {
  return secrets.excerpt(stringifyJson(document), LONGEST_DOCUMENT);
}
