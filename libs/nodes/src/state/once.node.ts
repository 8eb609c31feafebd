import { HandBackError, ignore, messageOf } from '@dataflow-host/common';
import {
  type DataContext,
  DataError,
  DataPipelineException,
  ListStop,
  type NodeScope,
  Option,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import { Claim } from './claim';
import { keyAt } from './key';
import { DAY_MS, KeyOptions, KeySpaces } from './key-spaces';

const ON_UNKNOWN = ['Fail', 'RunAgain'] as const;
const ADVICE = 'Check at the destination. Then replay the message to run the nodes again, or purge it.';

class OnceOptions extends KeyOptions {
  @Option(types.duration, 'How long a key is kept after its nodes have run.')
  @Min(1, { message: 'A key must be kept for longer than no time' })
  keep = 30 * DAY_MS;

  @Option(
    types.choice(ON_UNKNOWN),
    'What to do if it is unknown whether the nodes have had their effect, as after a crash in the middle of them.',
  )
  onUnknown: (typeof ON_UNKNOWN)[number] = 'Fail';

  @Option(types.transformations, 'The nodes to run once.', { required: true })
  transformations!: Step;
}

@PipelineNode({
  type: 'Once@1',
  summary:
    'Runs its nodes once for a key. For a key that is done they are skipped, and the pipeline goes on. ' +
    'If they fail before anything has happened, the key stays free.',
  options: OnceOptions,
  hostOnly: true,
})
export class OnceNode implements Transformation<OnceOptions> {
  constructor(private readonly spaces: KeySpaces) {}

  compile(options: OnceOptions, scope: NodeScope<OnceOptions>): Step {
    const { keyPath, transformations: body } = options;
    const keys = this.spaces.of(scope, options, [keyPath]);
    const rules = { keepMs: options.keep, runsUnknownAgain: options.onUnknown === 'RunAgain' };

    return async (context) => {
      const { run } = context;
      const key = keyAt(context, keyPath);
      // An earlier send that fails must not leave the key in doubt.
      if (run.isSending) await run.confirmSends();
      const claim = new Claim(keys, key, run, rules, context.effects);
      const state = await claim.take();
      if (state === 'unknown') throw unknownOutcome(key);
      if (state === 'taken') await runClaimed(context, body, claim);
    };
  }
}

async function runClaimed(context: DataContext, body: Step, claim: Claim): Promise<void> {
  const { run, effects: outer } = context;
  context.effects = claim;
  try {
    await body(context);
    if (run.isSending) await run.confirmSends();
  } catch (error) {
    const doubt = error instanceof HandBackError || error instanceof ListStop ? 'interrupted' : 'unknown';
    const outcome = claim.hasActed && claim.forbidsRepeats ? doubt : 'free';
    // If this write fails, the key stays claimed, which counts as unknown.
    await claim.end(outcome).catch(ignore);
    if (outcome === 'unknown') throw unknownOutcome(claim.key, error);
    throw isLostAnswer(error) && !claim.forbidsRepeats ? worthRepeating(error) : error;
  } finally {
    context.effects = outer;
  }
  await claim.end('done');
}

function isLostAnswer(error: unknown): error is DataPipelineException {
  return (
    error instanceof DataPipelineException &&
    ['HTTP_TIMEOUT', 'HTTP_UNREACHABLE', 'OUTCOME_UNKNOWN', 'RUN_TIMEOUT'].includes(error.code)
  );
}

function worthRepeating({ node, code, reason }: DataPipelineException): DataPipelineException {
  return new DataPipelineException(node, new DataError(code, reason, { isTransient: true }));
}

function unknownOutcome(key: string, cause?: unknown): DataError {
  const why =
    cause instanceof DataPipelineException
      ? `${cause.node.label} failed after something may have been done: ${cause.reason}`
      : messageOf(cause ?? 'An earlier run began these nodes and did not finish them');
  const message = `The outcome for the key '${key}' is unknown. ${why.replace(/\.$/, '')}. ${ADVICE}`;
  return new DataError('ONCE_UNKNOWN', message, { cause, mayHaveActed: true });
}
