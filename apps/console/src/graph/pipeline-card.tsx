import type { PipelineView } from '@host-api';
import { recentRate } from '../api/rate-history';
import { TONES } from '../status/findings';
import { useFleet } from '../status/use-fleet';
import { heldBy, statusOf } from '../status/pipeline-status';
import { DetailLink } from '../ui/detail-link';
import { compact, rate } from '../ui/format';
import { Badge } from '../ui/notices';
import type { Box } from './route-edges';

interface CardProps {
  pipeline: PipelineView;
  box: Box;
  tab?: string;
  isSelected: boolean;
  sends: string;
}

export function PipelineCard({ pipeline, box, tab, isSelected, sends }: CardProps) {
  const fleet = useFleet();
  const { id, name, total, placement } = pipeline;
  const { x, y, width, height } = box;
  const { label, tone } = statusOf(pipeline, fleet);
  const perSecond = recentRate(fleet.history.samples.get(id));
  const held = heldBy(pipeline);
  const trouble = fleet.findings.find((finding) => finding.pipeline === pipeline && finding.kind !== 'note');
  return (
    <DetailLink
      class={`pipeline-card ${total ? '' : 'absent'} ${trouble ? `troubled ${TONES[trouble.kind]}` : ''}`}
      style={{
        left: `${x - width / 2}px`,
        top: `${y - height / 2}px`,
        width: `${width}px`,
        height: `${height}px`,
      }}
      to={{ pipeline: id, tab }}
      aria-current={isSelected}
    >
      <div class="card-line">
        <h3>{name}</h3>
        {perSecond > 0 && <span class="rate">{rate(perSecond)}/s</span>}
      </div>
      {total ? (
        <dl class="figures">
          {(['input', 'output', 'error'] as const).map((measure) => (
            <div class={measure === 'error' && total.records.error > 0 ? 'bad' : ''}>
              <dt>{measure}</dt>
              <dd>{compact(total.records[measure])}</dd>
            </div>
          ))}
        </dl>
      ) : (
        <p class="hint">
          {placement === 'disabled'
            ? 'Its definition switches it off.'
            : 'Another host or a .NET adapter runs it and keeps its counts.'}
        </p>
      )}
      <div class="card-line">
        <Badge tone={tone}>{label}</Badge>
        <span class="held" title={held.join(', ')}>
          {held.join(', ')}
        </span>
      </div>
      <span class="unseen">{sends}</span>
    </DetailLink>
  );
}
