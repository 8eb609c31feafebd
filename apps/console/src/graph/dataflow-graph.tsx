import type { DataflowView } from '@host-api';
import { useEffect, useMemo } from 'preact/hooks';
import { count } from '../ui/format';
import { useWidth } from '../ui/use-width';
import { drawnPart } from './drawn-part';
import { describeEdges, Edges, Legend } from './edges';
import { layOut } from './layout';
import { PipelineCard } from './pipeline-card';

const NARROW_PX = 700;
/** Below this a fitted graph cannot be read, so it scrolls instead. */
const LEAST_FITTED_SCALE = 0.9;
const MARGIN_PX = 24;

interface GraphProps {
  dataflow: DataflowView;
  selected?: string;
  tab?: string;
  /** 1 fits the graph to its room. */
  zoom: number;
}

export function DataflowGraph({ dataflow, selected, tab, zoom }: GraphProps) {
  const drawn = drawnPart(dataflow, selected);
  const { pipelines, edges } = drawn;
  const [viewport, room] = useWidth();
  const direction = room < NARROW_PX ? 'TB' : 'LR';
  const shape = JSON.stringify([pipelines.map(({ id, name }) => [id, name]), edges]);
  const layout = useMemo(() => layOut(drawn, direction), [shape, direction]);
  const scale = zoom * Math.max(LEAST_FITTED_SCALE, Math.min(1, room / layout.width));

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
    <>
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
                box={layout.boxes.get(pipeline.id)!}
                tab={tab}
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
        <p class="hint">
          {drawn === dataflow
            ? 'Input, output and error records, on all replicas.'
            : `${pipelines.length} of ${count(dataflow.pipelines.length, 'pipeline')}: the nearest to the selected one.`}
        </p>
      </footer>
    </>
  );
}
