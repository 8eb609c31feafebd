import type { NodeTree, NodeView } from '@host-api';
import { pipelinePath } from '../api/client';
import { useResource } from '../api/use-resource';
import { useFleet } from '../status/use-fleet';
import { duration } from '../ui/format';
import { Loaded } from '../ui/notices';
import { NumberCell, Table } from '../ui/table';

function NodeRows({
  node,
  depth = 0,
  isTrigger = false,
}: {
  node: NodeView;
  depth?: number;
  isTrigger?: boolean;
}) {
  const { id, type, description, latency, outage, children } = node;
  // Most triggers count nothing, and a row of zeros would suggest that they brought nothing.
  const counts = isTrigger && node.counts.input === 0 ? undefined : node.counts;
  return (
    <>
      <tr>
        <td class="hint position">{id}</td>
        <th scope="row" style={{ paddingLeft: `${10 + depth * 20}px` }}>
          <code>{type}</code> <span class="hint">{description}</span>
          {outage && <p class="bad toned">Outage: {outage}</p>}
        </th>
        <NumberCell value={counts?.input} />
        <NumberCell value={counts?.output} />
        <NumberCell value={counts?.error} isBad />
        <NumberCell value={counts?.discarded} />
        <NumberCell value={latency && duration(latency.meanMs)} />
      </tr>
      {children.map((child) => (
        <NodeRows key={child.id} node={child} depth={depth + 1} />
      ))}
    </>
  );
}

export function NodeTable({ id }: { id: string }) {
  // Nodes count while a run is under way, and a reload changes them, so they are read with every poll.
  const resource = useResource<NodeTree>(pipelinePath(id, 'nodes'), useFleet().overview);
  const { triggers = [], nodes = [] } = resource.data ?? {};
  return (
    <Loaded
      resource={{ ...resource, data: resource.data && [...triggers, ...nodes] }}
      empty="This pipeline has no nodes."
    >
      {(all) => (
        <Table
          label="Nodes"
          texts={['', 'Node']}
          numbers={['Input', 'Output', 'Error', 'Discarded', 'Mean time']}
        >
          {all.map((node) => (
            <NodeRows key={node.id} node={node} isTrigger={triggers.includes(node)} />
          ))}
        </Table>
      )}
    </Loaded>
  );
}
