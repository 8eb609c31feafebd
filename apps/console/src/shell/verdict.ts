import type { DataflowView, HostView, PipelineView } from '@host-api';
import { type History, recentRate } from '../api/rate-history';
import { count, moment } from '../ui/format';
import { isStuck, type Status } from './findings';

export type Verdict = Status & { readonly detail: string };

const place = (pipelines: PipelineView[]) =>
  pipelines.length === 1 ? pipelines[0]!.name : count(pipelines.length, 'pipeline');

/** Whether a DataFlow's data flows, in a few words. The worst that is true wins. */
export function verdictOf({ broker }: HostView, { pipelines }: DataflowView, history: History): Verdict {
  if (broker.state !== 'connected')
    return {
      label: 'Stuck at the broker',
      tone: 'bad',
      detail: 'Nothing is sent until it takes messages again.',
    };

  const rateOf = ({ id }: PipelineView, measure?: 'error') => recentRate(history.get(id), measure);
  const busy = pipelines.filter((pipeline) => rateOf(pipeline) > 0);
  const detail = busy.length
    ? `Records arrive in ${busy.length} of ${count(pipelines.length, 'pipeline')} on this replica.`
    : lastArrival(pipelines, history);

  const stuck = pipelines.filter(isStuck);
  if (stuck.some(({ replica }) => replica?.state !== 'paused'))
    return { label: `Stuck at ${place(stuck)}`, tone: 'bad', detail };
  const failing = busy.filter((pipeline) => rateOf(pipeline, 'error') > rateOf(pipeline) / 2);
  if (failing.length > 0) return { label: `Most records fail in ${place(failing)}`, tone: 'bad', detail };
  if (stuck.length > 0) return { label: `Paused at ${place(stuck)}`, tone: 'warning', detail };
  if (busy.length > 0) return { label: 'Data is flowing', tone: 'good', detail };
  if (!pipelines.some(({ replica }) => replica))
    return {
      label: 'Nothing runs here',
      tone: 'quiet',
      detail: 'Other hosts run the pipelines of this DataFlow.',
    };
  return { label: history.size === 0 ? 'Measuring…' : 'Idle', tone: 'quiet', detail };
}

function lastArrival(pipelines: readonly PipelineView[], history: History): string {
  if (history.size === 0) return 'Rates need a second reading.';
  const times = pipelines.flatMap(
    ({ id }) => history.get(id)?.findLast(({ input }) => input > 0)?.time ?? [],
  );
  return times.length > 0
    ? `Records last arrived on this replica at ${moment(Math.max(...times) * 1000)}.`
    : 'No records arrive on this replica at present.';
}
