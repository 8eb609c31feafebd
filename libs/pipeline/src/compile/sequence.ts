import { HandBackError } from '@dataflow-host/common';
import { inTurn, type TableStep } from '../document/table';
import { DataPipelineException } from '../errors';
import type { DataContext } from '../run/data-context';
import { ListStop } from '../run/list-stop';
import { noRecords, type RecordCounts } from '../run/record-ledger';
import { Run } from '../run/run';
import type { NodeInfo } from '../run/node-info';
import type { Step } from '../run/step';

export interface CompiledNode {
  readonly node: NodeInfo;
  readonly step: Step;
}

/** One step that runs `nodes` in order, counts them and names the one that fails. */
export function sequence(nodes: readonly CompiledNode[]): Step {
  const unread = noRecords();
  const counts = nodes.map(({ node }): RecordCounts =>
    node.definition.countsRecords ? unread : node.counts,
  );

  const failure = (position: number, error: unknown): Error => {
    // An interrupted node runs again, and is counted then.
    if (error instanceof HandBackError) return error;
    counts[position]!.input++;
    counts[position]!.error++;
    const { node } = nodes[position]!;
    return error instanceof DataPipelineException
      ? error.within(node.type)
      : new DataPipelineException(node, error);
  };

  const passed = (position: number, times = 1): void => {
    counts[position]!.input += times;
    counts[position]!.output += times;
  };

  const runFrom = (start: number, context: DataContext): void | Promise<void> => {
    const outer = Run.active;
    if (outer === context.run) return runNodes(start, context);
    Run.active = context.run;
    try {
      return runNodes(start, context);
    } finally {
      Run.active = outer;
    }
  };

  const runNodes = (start: number, context: DataContext): void | Promise<void> => {
    for (let position = start; position < nodes.length; position++) {
      const compiled = nodes[position]!;
      let waiting: void | Promise<void>;
      try {
        waiting =
          context.run.observer || context.run.debugger ? observed(compiled, context) : compiled.step(context);
      } catch (error) {
        throw failure(position, error);
      }
      if (waiting) return resumeAfter(waiting, position, context);
      passed(position);
    }
  };

  const resumeAfter = (waiting: Promise<void>, position: number, context: DataContext): Promise<void> =>
    waiting.then(
      () => {
        passed(position);
        // The host may have handed its input back already, so it must not go on to write.
        if (context.run.isStopped && position + 1 < nodes.length) context.run.throwIfStopped();
        return runFrom(position + 1, context);
      },
      (error) => {
        if (!(error instanceof ListStop)) throw failure(position, error);
        passed(position);
        if (error.hasEndedList) return runFrom(position + 1, context);
        error.hasEndedList = true;
        throw error;
      },
    );

  // A node may have a list for its step, which would need counting of its own.
  const overTables = nodes.map(({ step }: Partial<CompiledNode>) =>
    step?.countPassed ? undefined : step?.overTable,
  );
  const leading = [...overTables, undefined].indexOf(undefined);
  return Object.assign((context: DataContext) => runFrom(0, context), {
    overTable: inTurn(overTables.slice(0, leading) as TableStep[]),
    countPassed(records: number) {
      for (let position = 0; position < leading; position++) passed(position, records);
    },
    rest: leading < nodes.length ? (context: DataContext) => runFrom(leading, context) : undefined,
  });
}

function observed({ node, step }: CompiledNode, context: DataContext): void | Promise<void> {
  const before = context.root;
  const start = performance.now();
  const leave = context.run.debugger?.enter(node, context);
  const report = (error?: unknown): void => {
    leave?.(error);
    context.run.observer?.({
      node,
      before,
      after: context.root,
      startedAt: start,
      milliseconds: performance.now() - start,
      error,
    });
  };
  const fail = (error: unknown): never => {
    report(error instanceof ListStop ? undefined : error);
    throw error;
  };
  try {
    const waiting = step(context);
    return waiting ? waiting.then(() => report(), fail) : report();
  } catch (error) {
    fail(error);
  }
}
