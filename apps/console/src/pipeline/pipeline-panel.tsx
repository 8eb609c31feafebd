import type { PipelineView } from '@host-api';
import type { ComponentChild } from 'preact';
import { pipelinePath, post } from '../api/client';
import { useAction } from '../api/use-action';
import { SetAsideList } from '../set-aside/set-aside-list';
import { TONES } from '../status/findings';
import { useFleet } from '../status/use-fleet';
import { statusOf } from '../status/pipeline-status';
import { TrialRun } from '../trial/trial-run';
import { ActionButton } from '../ui/action-button';
import { compact } from '../ui/format';
import { Badge, Failure } from '../ui/notices';
import { linkTo, type Tab } from '../ui/route';
import { ErrorList } from './error-list';
import { RecordFigures, WaitingFigures } from './figures';
import { NodeTable } from './node-table';
import { RateChart } from './rate-chart';
import { RecentRuns } from './run-table';
import { ShareTable } from './share-table';

export function PipelinePanel({ pipeline, tab }: { pipeline: PipelineView; tab?: string }) {
  const fleet = useFleet();
  const { id, name, rtId, placement, answersCalls, total, shares, broker } = pipeline;
  const { label, tone } = statusOf(pipeline, fleet);
  const troubles = fleet.findings.filter((finding) => finding.pipeline === pipeline && !finding.tab);

  const pausing = useAction();
  const isPaused = shares.some(({ state }) => state === 'paused');
  const togglePause = () =>
    pausing.run(() => post(pipelinePath(id, isPaused ? 'resume' : 'pause')).finally(fleet.refresh));
  const warning =
    `${name} answers calls. While it is paused, HTTP callers are refused, and pipelines that await it fail ` +
    'when their timeout ends. Pause it on all replicas?';

  const everyTab: { key: Tab; title: string; total?: number; view: ComponentChild }[] = [
    { key: 'nodes', title: 'Nodes', view: total && <NodeTable id={id} /> },
    {
      key: 'errors',
      title: 'Error records',
      total: total?.records.error,
      view: total && <ErrorList id={id} activity={total} />,
    },
    {
      key: 'set-aside',
      title: 'Set aside',
      total: broker?.setAside,
      view: <SetAsideList pipeline={pipeline} />,
    },
    { key: 'runs', title: 'Recent runs', view: total && <RecentRuns id={id} activity={total} /> },
    {
      key: 'replicas',
      title: 'Replicas',
      total: shares.length,
      view: shares.length > 1 && <ShareTable shares={shares} />,
    },
    { key: 'trial', title: 'Trial run', view: total && placement === 'here' && <TrialRun id={id} /> },
  ];
  const tabs = everyTab.filter(({ view }) => view);
  const current = tabs.find(({ key }) => key === tab) ?? tabs[0]!;

  return (
    <section class="card panel" aria-label={name}>
      <header>
        <h2>{name}</h2>
        <Badge tone={tone}>{label}</Badge>
        <code class="hint">{rtId}</code>
        {total && fleet.isLive && (
          <ActionButton
            kind={isPaused ? 'primary' : undefined}
            isBusy={pausing.isBusy}
            question={answersCalls && !isPaused ? warning : undefined}
            onPress={togglePause}
          >
            {isPaused ? 'Resume' : 'Pause'}
          </ActionButton>
        )}
      </header>
      <Failure message={pausing.error} />
      {troubles.map(({ kind, text }) => (
        <p class={`notice ${TONES[kind]}`}>{text}</p>
      ))}
      {troubles.length === 0 && fleet.isLive && total?.reason && (
        <p class={`notice ${tone}`}>{total.reason}</p>
      )}
      <div class="measures">
        <div>
          {total && <RecordFigures activity={total} replicas={shares.length} />}
          <WaitingFigures pipeline={pipeline} />
        </div>
        {total && fleet.isLive && <RateChart samples={fleet.history.samples.get(id)} />}
      </div>
      <nav class="tabs" aria-label="Details">
        {tabs.map(({ key, title, total }) => (
          <a key={key} href={linkTo({ pipeline: id, tab: key })} aria-current={key === current.key}>
            {title} {total ? <span class="total">{compact(total)}</span> : null}
          </a>
        ))}
      </nav>
      <div class="tab-view">{current.view}</div>
    </section>
  );
}
