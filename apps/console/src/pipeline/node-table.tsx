import type { NodeView, ReplicaFigures } from '@host-api';
import { duration, number } from '../ui/format';

function NodeRows({
  node,
  depth = 0,
  isTrigger = false,
}: {
  node: NodeView;
  depth?: number;
  isTrigger?: boolean;
}) {
  const { id, type, description, counts, latency, outage, children } = node;
  // Most triggers count nothing, and a row of zeros would suggest that they brought nothing.
  const cell = (value: number) => (isTrigger && counts.input === 0 ? '' : number(value));
  return (
    <>
      <tr>
        <td class="hint position">{id}</td>
        <th scope="row" style={{ paddingLeft: `${10 + depth * 20}px` }}>
          <code>{type}</code> <span class="hint">{description}</span>
          {outage && <p class="bad toned">Outage: {outage}</p>}
        </th>
        <td class="number">{cell(counts.input)}</td>
        <td class="number">{cell(counts.output)}</td>
        <td class={counts.error ? 'number bad toned' : 'number'}>{cell(counts.error)}</td>
        <td class="number">{cell(counts.discarded)}</td>
        <td class="number">{latency && duration(latency.meanMs)}</td>
      </tr>
      {children.map((child) => (
        <NodeRows key={child.id} node={child} depth={depth + 1} />
      ))}
    </>
  );
}

export function NodeTable({ figures: { triggers, nodes } }: { figures: ReplicaFigures }) {
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th colSpan={2}>Node</th>
            {['Input', 'Output', 'Error', 'Discarded', 'Mean time'].map((name) => (
              <th class="number">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {triggers.map((node) => (
            <NodeRows key={node.id} node={node} isTrigger />
          ))}
          {nodes.map((node) => (
            <NodeRows key={node.id} node={node} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
