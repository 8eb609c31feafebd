import type { DataflowView, HostView, Overview } from '@host-api';
import { Badge } from '../ui/notices';
import { isStuck, type Status } from './findings';
import { linkTo } from './route';

function brokerStatus({ kind, state }: HostView['broker']): Status {
  if (kind === 'in-process') return { label: 'No broker, in-process', tone: 'quiet' };
  return { label: `RabbitMQ ${state}`, tone: state === 'connected' ? 'good' : 'bad' };
}

interface TopBarProps {
  overview: Overview;
  dataflow?: DataflowView;
  isLive: boolean;
}

export function TopBar({ overview: { host, dataflows }, dataflow, isLive }: TopBarProps) {
  const { label, tone }: Status = isLive ? brokerStatus(host.broker) : { label: 'Disconnected', tone: 'bad' };
  return (
    <header class="top-bar">
      <span class="brand" title={`Version ${host.version}`}>
        dataflow-host
      </span>
      <h1>{dataflow?.name}</h1>
      {dataflow && <span class="hint">Tenant {dataflow.tenantId}</span>}
      <span class="hint replica">
        Replica <b>{host.replica}</b>
      </span>
      <Badge tone={tone}>{label}</Badge>
      {dataflows.length > 1 && (
        <nav class="tabs" aria-label="DataFlows">
          {dataflows.map(
            ({ name, pipelines }, index) =>
              pipelines[0] && (
                <a href={linkTo(pipelines[0].id)} aria-current={dataflows[index] === dataflow}>
                  {name}
                  {pipelines.some(isStuck) && <Badge tone="bad">Stuck</Badge>}
                </a>
              ),
          )}
        </nav>
      )}
    </header>
  );
}
