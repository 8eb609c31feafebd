import type { PipelineView } from '@host-api';
import { useEffect, useRef } from 'preact/hooks';
import { PipelineBrowser } from '../browse/pipeline-browser';
import { PipelinePanel } from '../pipeline/pipeline-panel';
import { SearchResults } from '../search/search-results';
import { pipelinesCalled, pipelinesOf } from '../status/fleet';
import { useFleet } from '../status/use-fleet';
import { moment } from '../ui/format';
import { Empty, Failure } from '../ui/notices';
import { linkTo, useRoute } from '../ui/route';
import { Summary } from './summary';
import { TopBar } from './top-bar';

/** A detail that shows less than this of itself counts as off the screen. */
const LEAST_IN_VIEW_PX = 280;

export function Page({ error }: { error?: string }) {
  const { overview } = useFleet();
  const route = useRoute();
  const all = pipelinesOf(overview);
  const matches = route.pipeline
    ? pipelinesCalled(overview, route.pipeline)
    : [all.find(({ total }) => total) ?? all[0]!];
  const pipeline = matches.length === 1 ? matches[0] : undefined;
  const dataflow =
    overview.dataflows.find(({ pipelines }) => pipelines.includes(pipeline!)) ?? overview.dataflows[0];
  useEffect(() => {
    document.title = [dataflow?.name, 'dataflow-host'].filter(Boolean).join(' · ');
  }, [dataflow?.name]);

  const detail = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (route.reveals > 0 && detail.current) bringIntoView(detail.current, route.tab !== undefined);
  }, [route.reveals]);

  let shown = <NoSuchPipeline written={route.pipeline ?? ''} matches={matches} />;
  if (route.find) shown = <SearchResults text={route.find} />;
  else if (pipeline) shown = <PipelinePanel key={pipeline.id} pipeline={pipeline} tab={route.tab} />;
  return (
    <>
      <TopBar dataflow={dataflow} route={route} />
      <main class={error ? 'page stale' : 'page'}>
        {error ? (
          <Failure
            message={`${error} The figures below are from ${moment(overview.host.time)}. Trying again…`}
          />
        ) : (
          <Summary />
        )}
        {dataflow && all.length > 0 ? (
          <>
            <PipelineBrowser dataflow={dataflow} selected={pipeline?.id} tab={route.tab} />
            <div class="detail" ref={detail} tabIndex={-1}>
              {shown}
            </div>
          </>
        ) : (
          <Empty>This host has no pipelines. They appear here once a DataFlow is loaded.</Empty>
        )}
      </main>
    </>
  );
}

function bringIntoView(detail: HTMLElement, wantsTab: boolean): void {
  const target = (wantsTab && detail.querySelector('.tabs')) || detail;
  const { top } = target.getBoundingClientRect();
  if (top < 0 || top > innerHeight - LEAST_IN_VIEW_PX) target.scrollIntoView();
  detail.focus({ preventScroll: true });
}

function NoSuchPipeline({ written, matches }: { written: string; matches: readonly PipelineView[] }) {
  return (
    <section class="card panel" role="alert">
      <h2>{matches.length > 0 ? 'Several pipelines' : 'Pipeline not found'}</h2>
      <p>
        {matches.length > 0 ? 'More than one pipeline goes by' : 'No pipeline has the name or the id'}{' '}
        <code>{written}</code>.
      </p>
      {matches.map(({ id }) => (
        <a class="link" href={linkTo({ pipeline: id })}>
          {id}
        </a>
      ))}
    </section>
  );
}
