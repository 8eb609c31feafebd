import type { Activity, RunView } from '@host-api';
import { pipelinePath } from '../api/client';
import { useResource } from '../api/use-resource';
import { pipelinesOf, replicaName } from '../status/fleet';
import { useFleet } from '../status/use-fleet';
import { DetailLink } from '../ui/detail-link';
import { duration, latestOf, moment } from '../ui/format';
import { Badge, Loaded, type Tone } from '../ui/notices';
import { NumberCell, Table } from '../ui/table';

const TONES: Record<RunView['outcome'], Tone> = { succeeded: 'good', failed: 'bad', unfinished: 'warning' };

export function RecentRuns({ id, activity: { runs } }: { id: string; activity: Activity }) {
  const ended = runs.succeeded + runs.failed;
  const resource = useResource<RunView[]>(pipelinePath(id, 'runs'), `${ended} ${runs.unfinished}`);
  return (
    <Loaded resource={resource} empty="This pipeline has not run since its replicas started.">
      {(recent) => (
        <>
          <p class="hint">{latestOf(recent.length, ended, 'run')}, newest first.</p>
          <RunTable runs={recent} selected={id} />
        </>
      )}
    </Loaded>
  );
}

interface RunTableProps {
  /** Runs of several pipelines each name theirs. */
  runs: readonly (RunView & { pipeline?: string })[];
  selected?: string;
}

export function RunTable({ runs, selected }: RunTableProps) {
  const { overview } = useFleet();
  const names = new Map(pipelinesOf(overview).map(({ id, name }) => [id, name]));
  const hasReplicas = overview.replicas.length > 1;
  const texts = [
    'Started',
    ...(selected ? [] : ['Pipeline']),
    ...(hasReplicas ? ['Replica'] : []),
    'Outcome',
  ];
  const follow = (what: string, find?: string) =>
    find && (
      <DetailLink class="link hint" to={{ pipeline: selected, find }}>
        {what} {find}
      </DetailLink>
    );
  return (
    <Table label="Runs" texts={texts} numbers={['Input', 'Output', 'Error', 'Time']}>
      {runs.map(
        ({ id, pipeline, replica, startedAt, outcome, error, businessKey, traceId, records, durationMs }) => (
          <tr>
            <td class="position" title={`Run ${id}`}>
              {moment(startedAt)}
            </td>
            {pipeline && (
              <td>
                <DetailLink class="link" to={{ pipeline }}>
                  {names.get(pipeline) ?? pipeline}
                </DetailLink>
              </td>
            )}
            {hasReplicas && <td>{replica && replicaName(overview, replica)}</td>}
            <td>
              <Badge tone={TONES[outcome]}>{outcome}</Badge> {error} {follow('key', businessKey)}{' '}
              {follow('trace', traceId)}
            </td>
            <NumberCell value={records.input} />
            <NumberCell value={records.output} />
            <NumberCell value={records.error} isBad />
            <NumberCell value={duration(durationMs)} />
          </tr>
        ),
      )}
    </Table>
  );
}
