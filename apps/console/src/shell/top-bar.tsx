import type { DataflowView, HostView } from '@host-api';
import { SearchForm } from '../search/search-form';
import { type Finding, TONES } from '../status/findings';
import { useFleet } from '../status/use-fleet';
import type { Status } from '../status/pipeline-status';
import { Badge } from '../ui/notices';
import { linkTo, type Route } from '../ui/route';

/** More DataFlows than this go into a drop-down list. */
const MOST_TABS = 6;
const MARKS: Partial<Record<Finding['kind'], string>> = {
  stuck: 'Stuck',
  problem: 'Problem',
  paused: 'Paused',
};

function brokerStatus({ kind, state }: HostView['broker']): Status {
  if (kind === 'in-process') return { label: 'No broker, in-process', tone: 'quiet' };
  return { label: `RabbitMQ ${state}`, tone: state === 'connected' ? 'good' : 'bad' };
}

export function TopBar({ dataflow, route }: { dataflow?: DataflowView; route: Route }) {
  const { overview, isLive } = useFleet();
  const { label, tone }: Status = isLive
    ? brokerStatus(overview.host.broker)
    : { label: 'Disconnected', tone: 'bad' };
  return (
    <header class="top-bar">
      <span class="brand">dataflow-host</span>
      <h1>{dataflow?.name}</h1>
      {dataflow && <span class="hint">Tenant {dataflow.tenantId}</span>}
      <SearchForm route={route} />
      <Badge tone={tone}>{label}</Badge>
      {overview.dataflows.length > 1 && <DataflowChooser current={dataflow} />}
    </header>
  );
}

function DataflowChooser({ current }: { current?: DataflowView }) {
  const { overview, findings } = useFleet();
  const marked = findings.filter(({ kind }) => kind in MARKS);
  const choices = overview.dataflows
    .filter(({ pipelines }) => pipelines.length > 0)
    .map((dataflow) => ({
      name: dataflow.name,
      href: linkTo({ pipeline: dataflow.pipelines[0]!.id }),
      isCurrent: dataflow === current,
      worst: marked.find(({ pipeline }) => dataflow.pipelines.includes(pipeline!))?.kind,
    }));
  return (
    <nav class="tabs" aria-label="DataFlows">
      {choices.length > MOST_TABS ? (
        <select
          aria-label="DataFlow"
          value={choices.find(({ isCurrent }) => isCurrent)?.href}
          onChange={({ currentTarget }) => (location.hash = currentTarget.value)}
        >
          {choices.map(({ name, href, worst }) => (
            <option value={href}>{worst ? `${name} (${MARKS[worst]})` : name}</option>
          ))}
        </select>
      ) : (
        choices.map(({ name, href, isCurrent, worst }) => (
          <a href={href} aria-current={isCurrent}>
            {name}
            {worst && <Badge tone={TONES[worst]}>{MARKS[worst]}</Badge>}
          </a>
        ))
      )}
    </nav>
  );
}
