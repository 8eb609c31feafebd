import type { PipelineState, PipelineView } from '@host-api';
import { compact } from '../ui/format';
import type { Tone } from '../ui/notices';
import type { Fleet } from './fleet';

export interface Status {
  readonly label: string;
  readonly tone: Tone;
}

export const STATES: Record<PipelineState, Status> = {
  starting: { label: 'Starting', tone: 'quiet' },
  running: { label: 'Running', tone: 'good' },
  'standing-by': { label: 'Standing by', tone: 'quiet' },
  paused: { label: 'Paused', tone: 'warning' },
  stopping: { label: 'Stopping', tone: 'quiet' },
  outage: { label: 'Outage', tone: 'bad' },
  failed: { label: 'Failed', tone: 'bad' },
};

export const UNKNOWN: Status = { label: 'Unknown', tone: 'quiet' };

export function statusOf(
  pipeline: PipelineView,
  { isLive, findings }: Pick<Fleet, 'isLive' | 'findings'>,
): Status {
  const { total, placement } = pipeline;
  if (!isLive) return UNKNOWN;
  if (!total) return { label: placement === 'disabled' ? 'Disabled' : 'Runs elsewhere', tone: 'quiet' };
  const isStuck =
    total.state === 'running' &&
    findings.some((finding) => finding.pipeline === pipeline && finding.kind === 'stuck');
  return isStuck ? { label: 'Stuck', tone: 'bad' } : STATES[total.state];
}

/** What has come to a pipeline and is not done, wherever it waits. */
export function heldBy({ total, broker }: PipelineView): string[] {
  const amounts = {
    queued: broker?.backlog,
    'in hand': total?.runs.unfinished,
    'for redelivery': broker?.redelivery,
    'set aside': broker?.setAside,
  };
  return Object.entries(amounts).flatMap(([where, amount]) => (amount ? `${compact(amount)} ${where}` : []));
}
