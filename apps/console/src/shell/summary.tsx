import type { DataflowView, HostView } from '@host-api';
import type { History } from '../api/rate-history';
import { type Finding, findingsOf, stuckTone } from './findings';
import { linkTo } from './route';
import { verdictOf } from './verdict';

const MOST_FINDINGS = 6;

interface SummaryProps {
  host: HostView;
  dataflow: DataflowView;
  history: History;
}

/** The first thing to read: whether data flows, and what needs a look. */
export function Summary({ host, dataflow, history }: SummaryProps) {
  const findings = dataflow.pipelines.flatMap(findingsOf).sort((a, b) => +b.isStuck - +a.isStuck);
  const { label, tone, detail } = verdictOf(host, dataflow, history);
  const list = (some: Finding[]) => (
    <ul class="findings">
      {some.map(({ pipeline, text, tab, isStuck }) => (
        <li key={pipeline.id + tab}>
          <a class={isStuck ? stuckTone(pipeline) : undefined} href={linkTo(pipeline.id, tab)} title={text}>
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
