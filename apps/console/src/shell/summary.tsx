import { useState } from 'preact/hooks';
import { type Finding, TONES } from '../status/findings';
import { useFleet } from '../status/use-fleet';
import { verdictOf } from '../status/verdict';
import { DetailLink } from '../ui/detail-link';
import { number } from '../ui/format';
import { ReplicaTable } from './replica-table';

const MOST_FINDINGS = 6;

/** The first thing to read: whether data flows, and what needs a look. */
export function Summary() {
  const fleet = useFleet();
  const { findings } = fleet;
  const { label, tone, detail } = verdictOf(fleet);
  const [showsAll, setShowsAll] = useState(false);
  return (
    <section class={`card summary ${tone}`} aria-label="Summary">
      <div class="verdict">
        <h2 aria-live="polite">{label}</h2>
        <p class="hint">{detail}</p>
      </div>
      <ul class="findings">
        {(showsAll ? findings : findings.slice(0, MOST_FINDINGS)).map((finding) => (
          <li>
            <FindingView {...finding} />
          </li>
        ))}
        {findings.length > MOST_FINDINGS && (
          <li>
            <button aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? 'Show fewer' : `${number(findings.length - MOST_FINDINGS)} more`}
            </button>
          </li>
        )}
      </ul>
      <ReplicaTable />
    </section>
  );
}

function FindingView({ kind, subject, text, pipeline, tab }: Finding) {
  const [look, content] = [
    `finding ${TONES[kind]}`,
    <span>
      <b>{subject}</b> {text}
    </span>,
  ];
  return pipeline ? (
    <DetailLink class={look} to={{ pipeline: pipeline.id, tab }}>
      {content}
    </DetailLink>
  ) : (
    <p class={look}>{content}</p>
  );
}
