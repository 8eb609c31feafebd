import type { Overview } from '@host-api';
import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import type { History } from '../api/rate-history';
import { useOverview } from '../api/use-overview';
import { DataflowGraph } from '../graph/dataflow-graph';
import { PipelinePanel } from '../pipeline/pipeline-panel';
import { moment } from '../ui/format';
import { Empty, Failure } from '../ui/notices';
import { useRoute } from './route';
import { Summary } from './summary';
import { TokenForm } from './token-form';
import { TopBar } from './top-bar';

export function App() {
  const { overview, history, error, refresh } = useOverview();
  if (error?.status === 401) {
    return (
      <Gate>
        <TokenForm wasRefused={error.hadToken} onEntered={refresh} />
      </Gate>
    );
  }
  if (overview)
    return <Console overview={overview} history={history} error={error?.message} refresh={refresh} />;
  return <Gate>{error ? <Failure message={error.message} /> : <p class="hint">Connecting…</p>}</Gate>;
}

function Gate({ children }: { children: ComponentChildren }) {
  return (
    <main class="card gate">
      <h1 class="brand">dataflow-host</h1>
      {children}
    </main>
  );
}

interface ConsoleProps {
  overview: Overview;
  history: History;
  error?: string;
  refresh: () => void;
}

function Console({ overview, history, error, refresh }: ConsoleProps) {
  const { host, dataflows } = overview;
  const route = useRoute();
  const all = dataflows.flatMap(({ pipelines }) => pipelines);
  const pipeline =
    all.find(({ id }) => id === route.pipeline) ?? all.find(({ replica }) => replica) ?? all[0];
  const dataflow = dataflows.find(({ pipelines }) => pipelines.includes(pipeline!));
  useEffect(() => {
    document.title = [dataflow?.name, 'dataflow-host'].filter(Boolean).join(' · ');
  }, [dataflow?.name]);

  const trouble = error
    ? `${error} The figures below are from ${moment(host.time)}. Trying again…`
    : host.whyNotReady && `This replica is not ready: ${host.whyNotReady}`;
  return (
    <>
      <TopBar overview={overview} dataflow={dataflow} isLive={!error} />
      <main class={error ? 'page stale' : 'page'}>
        <Failure message={trouble} />
        {dataflow && pipeline ? (
          <>
            {!error && <Summary host={host} dataflow={dataflow} history={history} />}
            <DataflowGraph
              key={dataflow.tenantId + dataflow.rtId}
              dataflow={dataflow}
              history={history}
              selected={pipeline.id}
              tab={route.tab}
            />
            <PipelinePanel
              key={pipeline.id}
              host={host}
              pipeline={pipeline}
              samples={history.get(pipeline.id)}
              tab={route.tab}
              onChanged={refresh}
            />
          </>
        ) : (
          <Empty>This host has no pipelines. They appear here once a DataFlow is loaded.</Empty>
        )}
      </main>
    </>
  );
}
