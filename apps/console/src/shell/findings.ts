import type { PipelineState, PipelineView } from '@host-api';
import { count } from '../ui/format';
import type { Tone } from '../ui/notices';
import type { Tab } from './route';

export interface Status {
  readonly label: string;
  readonly tone: Tone;
}

const STATES: Record<PipelineState, Status> = {
  starting: { label: 'Starting', tone: 'quiet' },
  running: { label: 'Running', tone: 'good' },
  'standing-by': { label: 'Standing by', tone: 'quiet' },
  paused: { label: 'Paused', tone: 'warning' },
  stopping: { label: 'Stopping', tone: 'quiet' },
  outage: { label: 'Outage', tone: 'bad' },
  failed: { label: 'Failed', tone: 'bad' },
};

export function statusOf({ replica, placement }: PipelineView): Status {
  if (replica) return STATES[replica.state];
  return { label: placement === 'disabled' ? 'Disabled' : 'Runs elsewhere', tone: 'quiet' };
}

/** Something about a pipeline that an operator should look at. */
export interface Finding {
  readonly pipeline: PipelineView;
  readonly text: string;
  /** Data does not get past this pipeline. */
  readonly isStuck: boolean;
  readonly tab: Tab;
}

export function findingsOf(pipeline: PipelineView): Finding[] {
  const { replica, broker } = pipeline;
  const findings: Finding[] = [];
  const add = (text: string, tab: Tab, stops = false) =>
    findings.push({ pipeline, text, tab, isStuck: stops });
  const waiting = broker?.backlog ? `${count(broker.backlog, 'event')} waiting` : undefined;

  if (replica?.state === 'outage' || replica?.state === 'failed' || replica?.state === 'paused')
    add(
      [STATES[replica.state].label, waiting].filter(Boolean).join(', ') +
        (replica.reason ? `: ${replica.reason}` : ''),
      'nodes',
      true,
    );
  else if (waiting && broker?.consumers === 0) add(`${waiting} with no consumer`, 'nodes', true);
  if (broker?.setAside) add(`${count(broker.setAside, 'message')} set aside`, 'set-aside');
  if (replica?.records.error) add(count(replica.records.error, 'error record'), 'errors');
  return findings;
}

/** Someone asked for a pause, so it is no alarm. */
export const stuckTone = ({ replica }: PipelineView): Tone =>
  replica?.state === 'paused' ? 'warning' : 'bad';

export const isStuck = (pipeline: PipelineView) => findingsOf(pipeline).some((finding) => finding.isStuck);
