import type { StatusLine } from '@dataflow-host/octomesh';
import { count } from '../../text/wording';
import { pipelineId } from '../adapter-settings';

const LONGEST = 1000;
/** Each line is a write to the controller's database, so new counts alone do not cause one at once. */
const COUNTS_EVERY_MS = 60_000;

/** How a deployed pipeline fares in one replica. */
export interface PipelineCondition {
  readonly rtId: string;
  /** Why it does not work, or not in the version that was deployed. */
  readonly trouble?: string;
  readonly isPaused: boolean;
  readonly notes: readonly string[];
  readonly runs: number;
  readonly failed: number;
  readonly leftOut: number;
}

/** Makes the line that Studio shows beside each pipeline. */
export class StatusLines {
  private sent = new Map<string, { state: string; counts: string; at: number }>();

  /** The lines that are worth sending now, from the conditions of all replicas. */
  due(conditions: readonly PipelineCondition[]): StatusLine[] {
    const byPipeline = new Map<string, PipelineCondition[]>();
    for (const each of conditions) byPipeline.set(each.rtId, [...(byPipeline.get(each.rtId) ?? []), each]);
    const earlier = this.sent;
    this.sent = new Map();
    return [...byPipeline].flatMap(([rtId, replicas]) => {
      const line = { state: stateOf(replicas), counts: countsOf(replicas), at: Date.now() };
      const last = earlier.get(rtId);
      const areCountsDue =
        last?.counts !== line.counts && (!last?.counts || line.at - last.at >= COUNTS_EVERY_MS);
      const isDue = last?.state !== line.state || areCountsDue;
      this.sent.set(rtId, isDue ? line : last);
      if (!isDue) return [];
      return {
        pipelineRtEntityId: pipelineId(rtId),
        message: line.state.slice(0, LONGEST - line.counts.length) + line.counts,
        isError: replicas.some(({ trouble }) => trouble),
        timestampUtc: new Date(line.at).toISOString(),
      };
    });
  }
}

function stateOf(replicas: readonly PipelineCondition[]): string {
  const troubles = replicas.flatMap(({ trouble }) => trouble ?? []).sort();
  if (troubles.length === replicas.length) return troubles[0]!;
  if (troubles.length > 0) return `On ${troubles.length} of ${replicas.length} replicas: ${troubles[0]}`;
  const where = replicas.length > 1 ? ` on ${replicas.length} replicas` : '';
  const state = replicas.every(({ isPaused }) => isPaused) ? 'Paused' : 'Running';
  return [`${state}${where}.`, ...replicas[0]!.notes].join(' ');
}

function countsOf(replicas: readonly PipelineCondition[]): string {
  const sum = (key: 'runs' | 'failed' | 'leftOut'): number =>
    replicas.reduce((total, each) => total + each[key], 0);
  if (sum('runs') === 0) return '';
  return ` ${count(sum('runs'), 'run')}, ${sum('failed')} failed, ${sum('leftOut')} left out of the history.`;
}
