import type { Share } from '@host-api';
import { replicaName } from '../status/fleet';
import { useFleet } from '../status/use-fleet';
import { STATES, type Status, UNKNOWN } from '../status/pipeline-status';
import { age } from '../ui/format';
import { Badge } from '../ui/notices';
import { NumberCell, Table } from '../ui/table';

/** Each replica's part in one pipeline. */
export function ShareTable({ shares }: { shares: readonly Share[] }) {
  const { overview, isLive } = useFleet();
  const statusOf = ({ replica, state }: Share): Status => {
    if (!isLive) return UNKNOWN;
    const isSilent = overview.replicas.some(({ id, state }) => id === replica && state === 'silent');
    return isSilent ? { label: 'Silent', tone: 'bad' } : STATES[state];
  };
  return (
    <Table
      label="Shares"
      texts={['Replica', 'State']}
      numbers={['Input', 'Output', 'Error', 'In hand', 'Oldest run']}
    >
      {shares
        .toSorted((a, b) => a.replica.localeCompare(b.replica))
        .map((share) => {
          const { replica, reason, records, runs, oldestRunSeconds } = share;
          const { label, tone } = statusOf(share);
          return (
            <tr key={replica}>
              <th scope="row">{replicaName(overview, replica)}</th>
              <td>
                <Badge tone={tone}>{label}</Badge> {reason}
              </td>
              <NumberCell value={records.input} />
              <NumberCell value={records.output} />
              <NumberCell value={records.error} isBad />
              <NumberCell value={runs.unfinished} />
              <NumberCell value={oldestRunSeconds ? age(oldestRunSeconds) : undefined} />
            </tr>
          );
        })}
    </Table>
  );
}
