import type { PipelineView } from '@host-api';
import { recentRate } from '../api/rate-history';
import { count, moment } from '../ui/format';
import type { Finding } from './findings';
import { type Fleet, pipelinesOf } from './fleet';
import type { Status } from './pipeline-status';

export type Verdict = Status & { readonly detail: string };

const place = (pipelines: readonly PipelineView[]) =>
  pipelines.length === 1 ? pipelines[0]!.name : count(pipelines.length, 'pipeline');

/** Whether data flows, in all DataFlows and on all replicas. The worst that is true wins. */
export function verdictOf({
  overview,
  history,
  findings,
}: Pick<Fleet, 'overview' | 'history' | 'findings'>): Verdict {
  const { broker } = overview.host;
  if (broker.state !== 'connected') {
    const cause = `It is ${broker.state}${broker.reason ? `: ${broker.reason}` : ''}.`;
    return overview.replicas.some(({ outbox }) => outbox)
      ? { label: 'The broker is away', tone: 'warning', detail: `${cause} Events wait in the outbox.` }
      : {
          label: 'Stuck at the broker',
          tone: 'bad',
          detail: `${cause} Nothing is sent until it takes messages again.`,
        };
  }

  const pipelines = pipelinesOf(overview);
  const rateOf = ({ id }: PipelineView, measure?: 'error' | 'arrivals') =>
    recentRate(history.samples.get(id), measure);
  const busy = pipelines.filter((pipeline) => rateOf(pipeline) > 0 || rateOf(pipeline, 'arrivals') > 0);
  const detail = busy.length
    ? `Data arrives in ${busy.length} of ${count(pipelines.length, 'pipeline')}.`
    : lastArrival(pipelines);
  const verdict = (label: string, tone: Verdict['tone']): Verdict => ({ label, tone, detail });

  const ofKind = (wanted: Finding['kind']) => findings.filter(({ kind }) => kind === wanted);
  const [stuck, paused] = [ofKind('stuck'), ofKind('paused')].map((some) =>
    some.map(({ pipeline }) => pipeline!),
  );
  const failing = busy.filter((pipeline) => rateOf(pipeline, 'error') > rateOf(pipeline) / 2);
  const problems = ofKind('problem').length;
  if (stuck?.length) return verdict(`Stuck at ${place(stuck)}`, 'bad');
  if (failing.length > 0) return verdict(`Most records fail in ${place(failing)}`, 'bad');
  if (problems > 0) return verdict(`${count(problems, 'problem')} to look at`, 'bad');
  if (paused?.length) return verdict(`Paused at ${place(paused)}`, 'warning');
  if (busy.some((pipeline) => rateOf(pipeline) > 0)) return verdict('Data is flowing', 'good');

  const inHand = pipelines.reduce((sum, { total }) => sum + (total?.runs.unfinished ?? 0), 0);
  if (inHand > 0) return verdict(`${count(inHand, 'run')} under way`, 'quiet');
  if (!pipelines.some(({ total }) => total))
    return { label: 'Nothing runs here', tone: 'quiet', detail: 'No replica runs any of these pipelines.' };
  return verdict(history.samples.size === 0 ? 'Measuring…' : 'Idle', 'quiet');
}

function lastArrival(pipelines: readonly PipelineView[]): string {
  const times = pipelines.flatMap(({ total }) => (total?.lastRunAt ? Date.parse(total.lastRunAt) : []));
  return times.length > 0
    ? `Data last arrived at ${moment(Math.max(...times))}.`
    : 'No data has arrived since the start.';
}
