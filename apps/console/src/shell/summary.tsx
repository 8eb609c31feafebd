import type { DataflowView } from '@host-api';
import { type History, recentRate } from '../api/rate-history';
import { count } from '../ui/format';
import { type Finding, findingsOf, type Status } from './findings';
import { linkTo } from './route';

const MOST_FINDINGS = 6;

function verdict(
  { pipelines }: DataflowView,
  stuck: Finding[],
  history: History,
): Status & { detail: string } {
  const busy = pipelines.filter(({ id }) => recentRate(history.get(id)) > 0).length;
  const detail = busy
    ? `Records arrive in ${busy} of ${count(pipelines.length, 'pipeline')} on this replica.`
    : 'No records arrive on this replica at present.';
  if (stuck.length > 0) {
    const place = stuck.length === 1 ? stuck[0]!.pipeline.name : count(stuck.length, 'pipeline');
    const isOnPurpose = stuck.every(({ pipeline }) => pipeline.replica?.state === 'paused');
    return isOnPurpose
      ? { label: `Paused at ${place}`, tone: 'warning', detail }
      : { label: `Stuck at ${place}`, tone: 'bad', detail };
  }
  if (!pipelines.some(({ replica }) => replica))
    return {
      label: 'Nothing runs here',
      tone: 'quiet',
      detail: 'Other hosts run the pipelines of this DataFlow.',
    };
  if (history.size === 0)
    return { label: 'Measuring…', tone: 'quiet', detail: 'Rates need a second reading.' };
  return busy ? { label: 'Data is flowing', tone: 'good', detail } : { label: 'Idle', tone: 'quiet', detail };
}

/** The first thing to read: whether data flows, and what needs a look. */
export function Summary({ dataflow, history }: { dataflow: DataflowView; history: History }) {
  const findings = dataflow.pipelines.flatMap(findingsOf).sort((a, b) => +b.isStuck - +a.isStuck);
  const { label, tone, detail } = verdict(
    dataflow,
    findings.filter(({ isStuck }) => isStuck),
    history,
  );
  const list = (some: Finding[]) => (
    <ul class="findings">
      {some.map(({ pipeline, text, tab, isStuck }) => (
        <li key={pipeline.id + tab}>
          <a
            class={isStuck ? (pipeline.replica?.state === 'paused' ? 'warning' : 'bad') : ''}
            href={linkTo(pipeline.id, tab)}
            title={text}
          >
            <b>{pipeline.name}</b> {text}
          </a>
        </li>
      ))}
    </ul>
  );
  return (
    <section class={`card summary ${tone}`} aria-label="Summary">
      <div class="verdict">
        <h2 aria-live="polite">{label}</h2>
        <p class="hint">{detail}</p>
      </div>
      <div class="summary-findings">
        {list(findings.slice(0, MOST_FINDINGS))}
        {findings.length > MOST_FINDINGS && (
          <details>
            <summary>{findings.length - MOST_FINDINGS} more</summary>
            {list(findings.slice(MOST_FINDINGS))}
          </details>
        )}
      </div>
    </section>
  );
}
