import type {
  MendedMessage,
  PurgeRequest,
  PurgeResult,
  ReplayRequest,
  ReplayResult,
  SetAsideContent,
} from '@host-api';
import { get, LONG_TIMEOUT_MS, pipelinePath, post } from '../api/client';
import { count } from '../ui/format';
import type { Tone } from '../ui/notices';

/** What to tell the operator. */
export interface Outcome {
  readonly text: string;
  readonly tone: Tone;
}

const messagePath = (pipeline: string, message: string) =>
  pipelinePath(pipeline, `set-aside/${encodeURIComponent(message)}`);

function outcome(amount: number, verb: string, more = ''): Outcome {
  if (amount > 0) return { tone: 'good', text: `${verb} ${count(amount, 'message')}.${more}` };
  return {
    tone: 'warning',
    text: `Nothing was ${verb.toLowerCase()}. Someone else may have replayed or purged it.`,
  };
}

const replayOutcome = ({ replayed }: ReplayResult) =>
  outcome(replayed, 'Replayed', ' One that fails again comes back here.');

export async function replay(pipeline: string, request: ReplayRequest): Promise<Outcome> {
  return replayOutcome(await post(pipelinePath(pipeline, 'set-aside/replay'), request));
}

export async function replayMended(
  pipeline: string,
  message: string,
  mended: MendedMessage,
): Promise<Outcome> {
  return replayOutcome(await post(`${messagePath(pipeline, message)}/replay`, mended));
}

export async function purge(pipeline: string, request: PurgeRequest): Promise<Outcome> {
  return outcome(
    (await post<PurgeResult>(pipelinePath(pipeline, 'set-aside/purge'), request)).purged,
    'Purged',
  );
}

/** The list has only the start of a long message. */
export function readWhole(pipeline: string, message: string): Promise<SetAsideContent> {
  return get(messagePath(pipeline, message), LONG_TIMEOUT_MS);
}

export async function download(pipeline: string, message: string): Promise<Outcome | undefined> {
  const { value, isMasked } = await readWhole(pipeline, message);
  // A plain link could not send the token.
  const href = URL.createObjectURL(new Blob([value], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: `${message}.json` }).click();
  URL.revokeObjectURL(href);
  return isMasked ? { tone: 'warning', text: 'The file has *** in place of a secret.' } : undefined;
}
