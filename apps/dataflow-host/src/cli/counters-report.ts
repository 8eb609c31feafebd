import type { PipelineSupervisor } from '@dataflow-host/dataflow';
import type { NodeInfo, RecordCounts } from '@dataflow-host/pipeline';
import { printable } from '../text/wording';
import { formatTable } from './output';

const COLUMNS = ['Input', 'Output', 'Error', 'Discarded'];
const PROGRESS_MS = 250;

const cells = ({ input, output, error, discarded }: RecordCounts): number[] => [
  input,
  output,
  error,
  discarded,
];

/** Records per pipeline and, if asked, per node below it. */
export function countersTable(pipelines: readonly PipelineSupervisor[], withNodes: boolean): string {
  const nodeRows = (node: NodeInfo, indent: string): (string | number)[][] => [
    [indent + printable(node.label), ...cells(node.counts)],
    ...node.children.flatMap((child) => nodeRows(child, `${indent}  `)),
  ];
  const rows = pipelines.flatMap(({ definition, counters, compiled }) => [
    [printable(definition.name), ...cells(counters.records)],
    ...(withNodes ? compiled.nodes.flatMap((node) => nodeRows(node, '  ')) : []),
  ]);
  return formatTable(['Pipeline', ...COLUMNS], rows);
}

/** Shows the records taken in so far on a terminal's last line, until the returned function is called. */
export function showProgress(pipelines: readonly PipelineSupervisor[]): () => void {
  const { stderr } = process;
  if (!stderr.isTTY) return () => {};
  const start = performance.now();
  const timer = setInterval(() => {
    const figures = pipelines.map(
      ({ definition, counters }) =>
        `${printable(definition.name)} ${counters.records.input.toLocaleString('en')}`,
    );
    const line = `${Math.floor((performance.now() - start) / 1000)} s  ${figures.join('  ')}`;
    stderr.clearLine(0);
    // The cursor goes back, so that a log line takes the place of the figures.
    stderr.write(`${line.slice(0, stderr.columns - 1)}\r`);
  }, PROGRESS_MS);
  return () => {
    clearInterval(timer);
    stderr.clearLine(0);
  };
}
