import { parseDocument, stringifyJson, type Run, toPlain } from '@dataflow-host/pipeline';
import { type LoadOptions, loadPipeline, newRun } from './run-pipeline';

/** Runs nodes, given as a YAML list, and tells what became of the records. `input` is JSON text or a value. */
export async function runRecords(nodes: string, input: unknown, options: LoadOptions & { run?: Run } = {}) {
  const pipeline = await loadPipeline(`transformations: ${nodes}`, options);
  const { run = newRun() } = options;
  try {
    const document = parseDocument(typeof input === 'string' ? input : JSON.stringify(input));
    const text = stringifyJson(await pipeline.execute(document, run));
    return {
      text,
      output: JSON.parse(text),
      rejected: run.records.rejected.map(({ record, node, ...rest }) => ({
        ...rest,
        arrival: undefined,
        record: toPlain(record),
        node: node?.label,
      })),
      counts: run.records.counts('succeeded'),
      nodeCounts: pipeline.allNodes.map(({ counts }) => Object.values(counts)),
    };
  } finally {
    await pipeline.close();
  }
}
