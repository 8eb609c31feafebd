import {
  type CompiledPipeline,
  DataError,
  type Json,
  type NodeVisit,
  type Outside,
  Run,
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
  readonly document: Excerpt;
  readonly durationMs: number;
  readonly error?: string;
}

export interface Trial {
  readonly steps: readonly TrialStep[];
  readonly omittedSteps: number;
  readonly output?: Excerpt;
  readonly error?: string;
  readonly rejected: readonly RejectionExcerpt[];
  readonly durationMs: number;
}

const refuse = (): Promise<never> =>
  Promise.reject(new DataError('TRIAL_RUN', 'A trial run changes nothing outside its pipeline'));

/** Nodes skip their sends in a dry run. One that does not is stopped here. */
const readOnly: Outside = {
  sendEvent: refuse,
  call: refuse,
  fetch: (url, init) => (/^(?:GET|HEAD|OPTIONS)$/.test(init.method ?? 'GET') ? fetch(url, init) : refuse()),
};

/** Runs `pipeline`, which must be a copy made for this, without side effects, and closes it. */
export async function runTrial(pipeline: CompiledPipeline, input: Json): Promise<Trial> {
  const steps: TrialStep[] = [];
  let innerSteps = 0;
  let omittedSteps = 0;
  const observer = ({ node, after, milliseconds, error }: NodeVisit): void => {
    if (!pipeline.nodes.includes(node) && ++innerSteps > MOST_INNER_STEPS) return void omittedSteps++;
    steps.push({
      node: nameOf(node),
      document: shown(after),
      durationMs: milliseconds,
      error: error ? describeFailure(error) : undefined,
    });
  };
  const run = new Run({ outside: readOnly, isDryRun: true, timeoutMs: TIMEOUT_MS, observer });
  const outcome = await pipeline.execute(input, run).then(
    (output) => ({ output: shown(output) }),
    (failure) => ({ error: describeFailure(failure) }),
  );
  const durationMs = performance.now() - run.startedAt;
  await pipeline.close();
  const rejected = run.records.rejected.slice(0, MOST_REJECTIONS).map(excerptOf);
  return { steps, omittedSteps, ...outcome, rejected, durationMs };
}

function shown(document: Json): Excerpt {
  return secrets.excerpt(stringifyJson(document), LONGEST_DOCUMENT);
}
