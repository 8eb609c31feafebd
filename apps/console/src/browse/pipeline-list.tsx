import type { DataflowView } from '@host-api';
import { useState } from 'preact/hooks';
import { recentRate } from '../api/rate-history';
import { useFleet } from '../status/use-fleet';
import { heldBy, statusOf } from '../status/pipeline-status';
import { DetailLink } from '../ui/detail-link';
import { count, number, rate } from '../ui/format';
import { Badge, Empty } from '../ui/notices';
import { NumberCell, Table } from '../ui/table';

/** Rows are drawn anew each second, so their number is bounded until someone asks for more. */
const ROWS_AT_A_TIME = 50;

interface ListProps {
  dataflow: DataflowView;
  search: string;
  selected?: string;
  tab?: string;
}

export function PipelineList({ dataflow: current, search, selected, tab }: ListProps) {
  const fleet = useFleet();
  const [most, setMost] = useState(ROWS_AT_A_TIME);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = (words.length > 0 ? fleet.overview.dataflows : [current])
    .flatMap((dataflow) => dataflow.pipelines.map((pipeline) => ({ dataflow, pipeline })))
    .filter(({ dataflow, pipeline }) => {
      const names = `${dataflow.name} ${pipeline.name}`.toLowerCase();
      // Any few digits occur in some rtId, so only a whole one counts.
      return words.every((word) => names.includes(word) || word === pipeline.rtId.toLowerCase());
    });
  if (rows.length === 0) return <Empty>No pipeline matches.</Empty>;
  return (
    <>
      <Table
        label="Pipelines"
        texts={['Pipeline', 'State']}
        numbers={['Per second', 'Input', 'Output', 'Error']}
      >
        {rows.slice(0, most).map(({ dataflow, pipeline }) => {
          const { id, name, total } = pipeline;
          const { label, tone } = statusOf(pipeline, fleet);
          const perSecond = recentRate(fleet.history.samples.get(id));
          return (
            <tr key={id} class={id === selected ? 'selected' : undefined}>
              <th scope="row">
                <DetailLink class="link" to={{ pipeline: id, tab }} aria-current={id === selected}>
                  {name}
                </DetailLink>
                {dataflow !== current && <span class="hint"> in {dataflow.name}</span>}
              </th>
              <td>
                <Badge tone={tone}>{label}</Badge> <span class="hint">{heldBy(pipeline).join(', ')}</span>
              </td>
              <NumberCell value={perSecond > 0 ? rate(perSecond) : undefined} />
              <NumberCell value={total?.records.input} />
              <NumberCell value={total?.records.output} />
              <NumberCell value={total?.records.error} isBad />
            </tr>
          );
        })}
      </Table>
      <footer>
        <p class="hint">
          {rows.length > most && `The first ${number(most)} of `}
          {count(rows.length, 'pipeline')}
        </p>
        {rows.length > most && <button onClick={() => setMost(most + ROWS_AT_A_TIME)}>Show more</button>}
      </footer>
    </>
  );
}
