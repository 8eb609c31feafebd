import type { Activity, DataflowView, Overview, PipelineView, ReplicaView } from '@host-api';
import { type History, recentRate } from '../api/rate-history';
import { age, count, moment, number } from '../ui/format';
import type { Tone } from '../ui/notices';
import type { Tab } from '../ui/route';
import { pipelinesOf, replicaName } from './fleet';
import { STATES } from './pipeline-status';

/** A run counts as stalled after this long, or after a multiple of what the pipeline's slow runs take. */
const STALLED_SECONDS = 10;
const TIMES_THE_USUAL = 3;

/** Worst first. Data does not get past what is `stuck`. Someone asked for a pause, so it is no alarm. */
export const TONES = { stuck: 'bad', problem: 'bad', paused: 'warning', note: 'quiet' } satisfies Record<
  string,
  Tone
>;
const KINDS = Object.keys(TONES);

/** Something that an operator should look at. */
export interface Finding {
  readonly kind: keyof typeof TONES;
  readonly subject: string;
  readonly text: string;
  readonly pipeline?: PipelineView;
  readonly tab?: Tab;
}

/** Of all replicas and all DataFlows, worst first. */
export function findingsOf(overview: Overview, history: History): Finding[] {
  return [
    ...overview.dataflows.flatMap((dataflow) => holdUpsIn(dataflow, history)),
    ...overview.replicas.flatMap((replica) => findingsOfReplica(replica, replicaName(overview, replica.id))),
    ...reportedProblems(overview),
    ...pipelinesOf(overview).flatMap(failuresOf),
  ].sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

function holdUpsIn({ pipelines, edges }: DataflowView, history: History): Finding[] {
  const found = new Map(
    pipelines.flatMap((pipeline) => {
      const holdUp = holdUpOf(pipeline, history);
      return holdUp ? [[pipeline.id, { subject: pipeline.name, pipeline, ...holdUp }] as const] : [];
    }),
  );
  const causeOf = (id: string) => {
    const cause = edges.find(
      ({ from, to }) => from === id && to !== id && (found.get(to)?.kind ?? 'note') !== 'note',
    );
    return found.get(id)!.isStalled && cause ? found.get(cause.to) : undefined;
  };
  // Runs that wait for another pipeline are not the cause, unless all wait for one another.
  const hasCause = [...found].some(([id, { kind }]) => kind !== 'note' && !causeOf(id));
  return [...found].map(([id, finding]) => {
    const cause = hasCause && causeOf(id);
    return cause
      ? { ...finding, kind: 'note', text: `waits for ${cause.subject}: ${finding.text}` }
      : finding;
  });
}

function holdUpOf(
  { id, total, broker }: PipelineView,
  history: History,
): (Pick<Finding, 'kind' | 'text'> & { isStalled?: true }) | undefined {
  const { state, reason, runs, heldRecords = 0, oldestRunSeconds = 0 } = total ?? {};
  const queued = broker?.backlog ? [`${count(broker.backlog, 'event')} waiting`] : [];
  const withRecords = heldRecords > (runs?.unfinished ?? 0) ? ` with ${count(heldRecords, 'record')}` : '';
  const inHand = runs?.unfinished ? [`${count(runs.unfinished, 'run')}${withRecords} in hand`] : [];
  if (state === 'outage' || state === 'failed' || state === 'paused') {
    const text = [STATES[state].label, ...queued, ...inHand].join(', ') + (reason ? `: ${reason}` : '');
    return { kind: state === 'paused' ? 'paused' : 'stuck', text };
  }
  if (total && oldestRunSeconds >= Math.max(STALLED_SECONDS, TIMES_THE_USUAL * usualSeconds(total))) {
    const text = [...queued, ...inHand, `the oldest for ${age(oldestRunSeconds)}`].join(', ');
    return recentRate(history.samples.get(id), 'output') > 0
      ? { kind: 'note', text }
      : { kind: 'stuck', text, isStalled: true };
  }
  if (queued[0] && broker?.consumers === 0) return { kind: 'stuck', text: `${queued[0]} with no consumer` };
  return undefined;
}

/** How long the pipeline's slow runs take. Runs that hung until their timeout must not count as usual. */
function usualSeconds({ runs, latency }: Activity): number {
  return latency && runs.failed < runs.succeeded / 100 ? latency.p99Ms / 1000 : 0;
}

function failuresOf(pipeline: PipelineView): Finding[] {
  const { name: subject, total, broker } = pipeline;
  const note = (amount: number | undefined, noun: string, rest: string, tab: Tab): Finding[] =>
    amount ? [{ kind: 'note', subject, pipeline, tab, text: count(amount, noun) + rest }] : [];
  return [
    ...note(broker?.setAside, 'message', ' set aside', 'set-aside'),
    ...note(broker?.redelivery, 'message', ' waiting for redelivery', 'errors'),
    ...note(total?.records.error, 'error record', '', 'errors'),
  ];
}

function findingsOfReplica({ state, reason, time, outbox }: ReplicaView, name: string): Finding[] {
  const subject = `Replica ${name}`;
  if (state === 'silent')
    return [{ kind: 'problem', subject, text: `has been silent since ${moment(time)}` }];
  const findings: Finding[] = [];
  if (state === 'not-ready')
    findings.push({ kind: 'problem', subject, text: `is not ready${reason ? `: ${reason}` : ''}` });
  const { messages = 0, oldestSeconds = 0, problem } = outbox ?? {};
  if (problem || oldestSeconds >= STALLED_SECONDS) {
    const text = `has ${number(messages)} in its outbox, the oldest for ${age(oldestSeconds)}${problem ? `: ${problem}` : ''}`;
    findings.push({ kind: problem ? 'problem' : 'note', subject, text });
  }
  return findings;
}

/** Replicas mostly share their files, and so their problems. */
function reportedProblems(overview: Overview): Finding[] {
  const byText = new Map<string, Overview['problems']>();
  for (const problem of overview.problems) {
    const key = `${problem.pipeline} ${problem.message}`;
    byText.set(key, [...(byText.get(key) ?? []), problem]);
  }
  return [...byText.values()].map((same) => {
    const { replica, pipeline: id, message: text } = same[0]!;
    const pipeline = pipelinesOf(overview).find((pipeline) => pipeline.id === id);
    const where =
      same.length > 1 ? count(same.length, 'replica') : `Replica ${replicaName(overview, replica)}`;
    return { kind: 'problem', subject: pipeline?.name ?? where, text, pipeline };
  });
}
