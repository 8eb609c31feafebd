import type { DataflowView } from '@host-api';
import { useState } from 'preact/hooks';
import { DataflowGraph } from '../graph/dataflow-graph';
import { PipelineList } from './pipeline-list';

/** A larger DataFlow opens as a list, since its graph cannot be read at a glance. */
const MOST_IN_FIRST_GRAPH = 12;
const ZOOM_STEP = 1.25;
const MOST_STEPS_OUT = 6;
const MOST_STEPS_IN = 2;

interface BrowserProps {
  dataflow: DataflowView;
  selected?: string;
  tab?: string;
}

/** A DataFlow's pipelines as a graph or a list. A search lists the matches in all DataFlows. */
export function PipelineBrowser(props: BrowserProps) {
  const [search, setSearch] = useState('');
  const [chosen, setChosen] = useState<'Graph' | 'List'>();
  const [zoom, setZoom] = useState(0);
  const usual = props.dataflow.pipelines.length > MOST_IN_FIRST_GRAPH ? 'List' : 'Graph';
  const view = search.trim() ? 'List' : (chosen ?? usual);
  const choose = (name: typeof view) => {
    setChosen(name);
    if (name === 'Graph') setSearch('');
  };
  // The controls are above the graph, whose height changes with the zoom.
  return (
    <section class="card browser" aria-label="Pipelines">
      <header>
        <input
          type="search"
          aria-label="Find a pipeline"
          placeholder="Find a pipeline"
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
        <div class="buttons">
          {(['Graph', 'List'] as const).map((name) => (
            <button aria-pressed={view === name} onClick={() => choose(name)}>
              {name}
            </button>
          ))}
        </div>
        {view === 'Graph' && (
          <div class="buttons zoom">
            <button aria-label="Zoom out" onClick={() => setZoom(Math.max(zoom - 1, -MOST_STEPS_OUT))}>
              −
            </button>
            <button aria-label="Zoom in" onClick={() => setZoom(Math.min(zoom + 1, MOST_STEPS_IN))}>
              +
            </button>
            <button onClick={() => setZoom(0)}>Reset</button>
          </div>
        )}
      </header>
      {view === 'Graph' ? (
        <DataflowGraph {...props} zoom={ZOOM_STEP ** zoom} />
      ) : (
        <PipelineList key={search} {...props} search={search} />
      )}
    </section>
  );
}
