import type { DataflowView } from '@host-api';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { type History, recentRate } from '../api/rate-history';
import { linkTo } from '../shell/route';
import { useWidth } from '../ui/use-width';
import { describeEdges, Edges, Legend } from './edges';
import { layOut } from './layout';
import { PipelineCard } from './pipeline-card';

const NARROW_PX = 700;
/** Below this a fitted graph cannot be read, so it scrolls instead. */
const LEAST_FITTED_SCALE = 0.7;
const ZOOM_STEP = 1.25;
const MARGIN_PX = 24;

interface GraphProps {
  dataflow: DataflowView;
  history: History;
  selected: string;
  tab?: string;
}

export function DataflowGraph({ dataflow, history, selected, tab }: GraphProps) {
  const { pipelines, edges } = dataflow;
  const [viewport, room] = useWidth();
  const direction = room < NARROW_PX ? 'TB' : 'LR';
  const shape = JSON.stringify([pipelines.map(({ id }) => id), edges]);
  const layout = useMemo(() => layOut(dataflow, direction), [shape, direction]);
  const [zoom, setZoom] = useState<number>();
  const scale = zoom ?? Math.max(LEAST_FITTED_SCALE, Math.min(1, room / layout.width));

  useEffect(() => {
    const { current: view } = viewport;
    const card = view?.querySelector('[aria-current=true]')?.getBoundingClientRect();
    if (!view || !card) return;
    const { left, right, top, bottom } = view.getBoundingClientRect();
    const beyond = (start: number, end: number) => {
      if (start < 0) return start - MARGIN_PX;
      return end > 0 ? end + MARGIN_PX : 0;
    };
    // Not scrollIntoView, which would move the page too.
    view.scrollBy(beyond(card.left - left, card.right - right), beyond(card.top - top, card.bottom - bottom));
  }, [selected, layout, scale]);

  const nameOf = (id: string) => pipelines.find((pipeline) => pipeline.id === id)?.name;
  return (
    <section class="card graph" aria-label="Pipelines">
      <div class="viewport" ref={viewport}>
        <div
          class="canvas"
          style={{ width: `${layout.width * scale}px`, height: `${layout.height * scale}px` }}
        >
          <div class={layout.isDense ? 'scaled dense' : 'scaled'} style={{ transform: `scale(${scale})` }}>
            <Edges layout={layout} selected={selected} />
            {pipelines.map((pipeline) => (
              <PipelineCard
                key={pipeline.id}
                pipeline={pipeline}
                perSecond={recentRate(history.get(pipeline.id))}
                box={layout.boxes.get(pipeline.id)!}
                href={linkTo(pipeline.id, tab)}
                isSelected={pipeline.id === selected}
                sends={describeEdges(
                  edges.filter(({ from }) => from === pipeline.id),
                  nameOf,
                )}
              />
            ))}
          </div>
        </div>
      </div>
      <footer>
        <Legend edges={edges} />
        <p class="hint">Input / output / error: this replica. Waiting, set aside: all replicas.</p>
        <div class="zoom">
          <button aria-label="Zoom out" onClick={() => setZoom(Math.max(0.2, scale / ZOOM_STEP))}>
            −
          </button>
          <button aria-label="Zoom in" onClick={() => setZoom(Math.min(1.5, scale * ZOOM_STEP))}>
            +
          </button>
          <button onClick={() => setZoom(undefined)}>Reset</button>
        </div>
      </footer>
    </section>
  );
}
