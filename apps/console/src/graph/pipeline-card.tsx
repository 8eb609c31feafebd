import type { PipelineView } from '@host-api';
import { isStuck, statusOf, stuckTone } from '../shell/findings';
import { compact, rate } from '../ui/format';
import { Badge } from '../ui/notices';
import type { Box } from './route-edges';

interface CardProps {
  pipeline: PipelineView;
  perSecond: number;
  box: Box;
  href: string;
  isSelected: boolean;
  sends: string;
}

export function PipelineCard({ pipeline, perSecond, box, href, isSelected, sends }: CardProps) {
  const { name, replica, broker, placement } = pipeline;
  const { x, y, width, height } = box;
  const { label, tone } = statusOf(pipeline);
  const held = [
    broker?.backlog && `${compact(broker.backlog)} waiting`,
    broker?.setAside && `${compact(broker.setAside)} set aside`,
  ].filter(Boolean);
  return (
    <a
      class={`pipeline-card ${placement} ${isStuck(pipeline) ? `stuck ${stuckTone(pipeline)}` : ''}`}
      style={{
        left: `${x - width / 2}px`,
        top: `${y - height / 2}px`,
        width: `${width}px`,
        height: `${height}px`,
      }}
      href={href}
      aria-current={isSelected}
    >
      <div class="card-line">
        <h3 title={name}>{name}</h3>
        {perSecond > 0 && <span class="rate">{rate(perSecond)}/s</span>}
      </div>
      {replica ? (
        <dl class="figures">
          {(['input', 'output', 'error'] as const).map((measure) => (
            <div class={measure === 'error' && replica.records.error > 0 ? 'bad' : ''}>
              <dt>{measure}</dt>
              <dd>{compact(replica.records[measure])}</dd>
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
    </a>
  );
}
