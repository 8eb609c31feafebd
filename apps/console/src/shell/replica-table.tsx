import type { ReplicaView } from '@host-api';
import { pipelinesOf, replicaName } from '../status/fleet';
import { useFleet } from '../status/use-fleet';
import type { Status } from '../status/pipeline-status';
import { age, count, megabytes, moment } from '../ui/format';
import { Badge } from '../ui/notices';
import { NumberCell, Table } from '../ui/table';

const STATES: Record<ReplicaView['state'], Status> = {
  ready: { label: 'Ready', tone: 'good' },
  'not-ready': { label: 'Not ready', tone: 'bad' },
  silent: { label: 'Silent', tone: 'bad' },
};

/** The processes behind the figures. */
export function ReplicaTable() {
  const { overview } = useFleet();
  const { replicas } = overview;
  const shares = pipelinesOf(overview).flatMap(({ shares }) => shares);
  const hasOutbox = replicas.some(({ outbox }) => outbox);
  const versions = [...new Set(replicas.map(({ version }) => version))];
  const silent = replicas.filter(({ state }) => state === 'silent').length;
  const inOutbox = replicas.reduce((sum, { outbox }) => sum + (outbox?.messages ?? 0), 0);
  const headline = [
    count(replicas.length, 'replica'),
    silent > 0 && `${silent} silent`,
    `version ${versions.join(' and ')}`,
    hasOutbox && `${count(inOutbox, 'message')} in the outbox`,
  ];
  return (
    <details class="replicas">
      <summary>{headline.filter(Boolean).join(' · ')}</summary>
      <Table
        label="Replicas"
        texts={['Replica', 'State', 'Version', 'Started', ...(hasOutbox ? ['Outbox'] : [])]}
        numbers={['Runs', 'Failed', 'In hand']}
      >
        {replicas
          .toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))
          .map(({ id, state, reason, version, startedAt, outbox }) => {
            const own = shares.filter(({ replica }) => replica === id);
            const sum = (of: 'succeeded' | 'failed' | 'unfinished') =>
              own.reduce((total, { runs }) => total + runs[of], 0);
            return (
              <tr key={id}>
                <th scope="row">{replicaName(overview, id)}</th>
                <td>
                  <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge> {reason}
                </td>
                <td>{version}</td>
                <td>{moment(startedAt)}</td>
                {hasOutbox && <td>{outbox && describeOutbox(outbox)}</td>}
                <NumberCell value={sum('succeeded') + sum('failed')} />
                <NumberCell value={sum('failed')} isBad />
                <NumberCell value={sum('unfinished')} />
              </tr>
            );
          })}
      </Table>
    </details>
  );
}

function describeOutbox({
  messages,
  bytes,
  maxBytes,
  oldestSeconds = 0,
}: NonNullable<ReplicaView['outbox']>): string {
  if (messages === 0) return 'empty';
  return `${count(messages, 'message')}, ${megabytes(bytes)} of ${megabytes(maxBytes)}, the oldest for ${age(oldestSeconds)}`;
}
