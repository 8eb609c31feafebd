import {
  DataPipelineException,
  doNothing,
  type Doubt,
  type DraftRow,
  inTurn,
  type TableStep,
  type Json,
  ListStop,
  NodeInfo,
  type NodeScope,
  Option,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import { type RecordBatch, RecordContext } from './record-batch';
import { recordStep } from './record-step';
import { RecordOptions } from './record.options';

/** A record that is only half processed must not go on as if it were whole. */
const STOPPED = {
  code: 'RECORD_STOPPED',
  message: 'A node logged an error and stopped the work on the record',
};

const SAMPLED_ROWS = 16;

class ProcessRecordsOptions extends RecordOptions {
  @Option(types.transformations, 'The nodes to run on each record, which is their `$`.')
  transformations: Step = doNothing;

  @Option(types.integer, 'How many records may wait for I/O at once. The results keep their order.')
  @Min(1)
  maxDegreeOfParallelism = 1;
}

@PipelineNode({
  type: 'ProcessRecords@1',
  summary:
    'Runs its nodes on each record of an array, and replaces the record with the result. ' +
    'A record that fails leaves the array and does not affect the others.',
  options: ProcessRecordsOptions,
  hostOnly: true,
  countsRecords: true,
})
export class ProcessRecordsNode implements Transformation<ProcessRecordsOptions> {
  compile(options: ProcessRecordsOptions, scope: NodeScope<ProcessRecordsOptions>): Step {
    const { transformations: body, maxDegreeOfParallelism } = options;
    const described = new Map(withInheritedDescriptions(scope.node, scope.pipelineName));

    const fail = (batch: RecordBatch, index: number, error: unknown): void => {
      if (error instanceof ListStop) return batch.fail(index, STOPPED);
      // Neither an outage, a shutdown nor the run's deadline is the fault of the record that was in hand.
      if (!(error instanceof DataPipelineException)) throw error;
      batch.run.throwIfStopped();
      batch.fail(index, { code: error.code, message: error.reason, node: described.get(error.node) });
    };

    /** @param row The record as a row of a draft, where the nodes may leave it. */
    const work = (batch: RecordBatch, index: number, nodes: Step, row?: DraftRow): void | Promise<void> => {
      const context = new RecordContext(batch, index, row);
      try {
        const waiting = batch.hasFailures ? withoutStacks(nodes, context) : nodes(context);
        if (!waiting) return keep(batch, index, context.root, row);
        return waiting.then(
          () => keep(batch, index, context.root, row),
          (error) => fail(batch, index, error),
        );
      } catch (error) {
        fail(batch, index, error);
      }
    };

    const { overTable, countPassed, rest } = body;
    return recordStep(options, scope.node, (batch) => {
      const { observer } = batch.run;
      // Whoever traces or debugs the nodes must see each record pass.
      const isWatched = batch.run.debugger !== undefined || (observer !== undefined && !observer.isSampling);
      const step = observer && overTable ? inTurn([sampleOfRows(), overTable]) : overTable;
      const shortcut = isWatched ? undefined : batch.takeShortcut(step, rest !== undefined);
      if (!shortcut || !rest) {
        if (shortcut) countPassed!(batch.array.length - shortcut.doubtful.length);
        return batch.forEach(shortcut?.doubtful, maxDegreeOfParallelism, (index) => work(batch, index, body));
      }
      let next = 0;
      return batch.forEach(undefined, maxDegreeOfParallelism, (index) => {
        if (index === shortcut.doubtful[next]) return work(batch, shortcut.doubtful[next++]!, body);
        countPassed!(1);
        return work(batch, index, rest, shortcut.array.draftRowAt(index));
      });
    });
  }
}

/** Leaves a few rows to the nodes themselves, so that those can be timed. */
function sampleOfRows(): TableStep {
  let left = SAMPLED_ROWS;
  const pick: Doubt = (from, to, doubt) => {
    for (let row = from; row < to && left > 0; row++, left--) doubt(row);
  };
  return (table) => ({ table, doubts: [pick] });
}

function keep(batch: RecordBatch, index: number, result: Json, row?: DraftRow): void {
  if (result !== row) batch.replace(index, result);
}

/** A stack costs more than all other work on a record that fails, and an error record does not show it. */
function withoutStacks(nodes: Step, context: RecordContext): void | Promise<void> {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return nodes(context);
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Each inner node as error records name it: one without a description takes that of the node around it. */
function withInheritedDescriptions(
  outer: NodeInfo,
  pipelineName: string,
  inherited = outer.description,
): [NodeInfo, NodeInfo][] {
  return outer.children.flatMap((node) => {
    const description = node.description ?? inherited;
    return [
      [node, new NodeInfo(node.definition, node.id, description, node.place, pipelineName)],
      ...withInheritedDescriptions(node, pipelineName, description),
    ];
  });
}
