import type { ReplicaFigures, RunView } from '@host-api';
import { pipelinePath } from '../api/client';
import { useResource } from '../api/use-resource';
import { duration, moment, number } from '../ui/format';
import { Badge, Loaded } from '../ui/notices';

export function RunTable({ id, figures: { runs } }: { id: string; figures: ReplicaFigures }) {
  const resource = useResource<RunView[]>(pipelinePath(id, 'runs'), runs.succeeded + runs.failed);
  return (
    <Loaded resource={resource} empty="This pipeline has not run on this replica yet.">
      {(recent) => (
        <div class="table" tabIndex={0}>
          <table>
            <thead>
              <tr>
                <th>Started</th>
                <th>Outcome</th>
                {['Input', 'Output', 'Error', 'Time'].map((name) => (
                  <th class="number">{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {recent.map(({ id, startedAt, outcome, error, traceId, records, durationMs }) => (
                <tr key={id}>
                  <td class="position" title={`Run ${id}`}>
                    {moment(startedAt)}
                  </td>
                  <td>
                    <Badge tone={outcome === 'failed' ? 'bad' : 'good'}>{outcome}</Badge> {error}{' '}
                    {traceId && <span class="hint">trace {traceId}</span>}
                  </td>
                  {[records.input, records.output, records.error].map((value) => (
                    <td class="number">{number(value)}</td>
                  ))}
                  <td class="number">{duration(durationMs)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Loaded>
  );
}
