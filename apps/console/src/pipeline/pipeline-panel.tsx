import type { HostView, PipelineView } from '@host-api';
import type { ComponentChild } from 'preact';
import { useState } from 'preact/hooks';
import { pipelinePath, post } from '../api/client';
import type { Sample } from '../api/rate-history';
import { useAction } from '../api/use-action';
import { statusOf } from '../shell/findings';
import { linkTo, type Tab } from '../shell/route';
import { compact } from '../ui/format';
import { Badge, Failure } from '../ui/notices';
import { ErrorList } from './error-list';
import { BrokerGroup, ReplicaGroup } from './figures';
import { NodeTable } from './node-table';
import { RateChart } from './rate-chart';
import { RunTable } from './run-table';
import { SetAsideList } from './set-aside-list';
import { TrialRun } from './trial-run';

interface PanelProps {
  host: HostView;
  pipeline: PipelineView;
  samples?: readonly Sample[];
  tab?: string;
  onChanged: () => void;
}

export function PipelinePanel({ host, pipeline, samples, tab, onChanged }: PanelProps) {
  const { id, name, rtId, replica, broker } = pipeline;
  const { label, tone } = statusOf(pipeline);
  const pausing = useAction();
  const isPaused = replica?.state === 'paused';
  const togglePause = () =>
    pausing.run(() => post(pipelinePath(id, isPaused ? 'resume' : 'pause')).finally(onChanged));
  const [trialInput, setTrialInput] = useState('{}');
  const tryInput = (input: string) => {
    setTrialInput(input);
    location.hash = linkTo(id, 'trial');
  };

  const everyTab: { key: Tab; title: string; total?: number; view: ComponentChild }[] = [
    { key: 'nodes', title: 'Nodes', view: replica && <NodeTable figures={replica} /> },
    {
      key: 'errors',
      title: 'Error records',
      total: replica?.records.error,
      view: replica && <ErrorList id={id} figures={replica} />,
    },
    {
      key: 'set-aside',
      title: 'Set aside',
      total: broker?.setAside,
      view: <SetAsideList pipeline={pipeline} onChanged={onChanged} onTry={tryInput} />,
    },
    { key: 'runs', title: 'Recent runs', view: replica && <RunTable id={id} figures={replica} /> },
    {
      key: 'trial',
      title: 'Trial run',
      view: replica && <TrialRun id={id} input={trialInput} onInput={setTrialInput} />,
    },
  ];
  const tabs = everyTab.filter(({ view }) => view);
  const current = tabs.find(({ key }) => key === tab) ?? tabs[0]!;

  return (
    <section class="card panel" aria-label={name}>
      <header>
        <h2>{name}</h2>
        <Badge tone={tone}>{label}</Badge>
        <code class="hint">{rtId}</code>
        {replica && (
          <button class={isPaused ? 'primary' : undefined} aria-busy={pausing.isBusy} onClick={togglePause}>
            {isPaused ? 'Resume' : 'Pause'} on this replica
          </button>
        )}
      </header>
      <Failure message={pausing.error} />
      {replica?.reason && <p class={`notice ${tone}`}>{replica.reason}</p>}
      <div class="measures">
        <div>
          {replica && <ReplicaGroup host={host} figures={replica} />}
          <BrokerGroup host={host} figures={broker} />
        </div>
        {replica && <RateChart samples={samples} />}
      </div>
      <nav class="tabs" aria-label="Details">
        {tabs.map(({ key, title, total }) => (
          <a key={key} href={linkTo(id, key)} aria-current={key === current.key}>
            {title} {total ? <span class="total">{compact(total)}</span> : null}
          </a>
        ))}
      </nav>
      {current.view}
    </section>
  );
}
