import { Logger } from '@nestjs/common';
import { edgesOf } from '../definition/dataflow-graph';
import type { Stop } from '../run/active-runs';
import { hurryUntil } from './hurry-until';
import type { PipelineSupervisor } from './pipeline-supervisor';

/**
 * Stops pipelines for good, so that no run waits in vain for another that has already stopped.
 * @param lastSenders Resolves when no other pipeline sends to these any more.
 */
export async function stopPipelines(
  pipelines: readonly PipelineSupervisor[],
  stop: Stop,
  lastSenders?: Promise<unknown>,
): Promise<void> {
  const woundDown = Promise.all([...pipelines.map((pipeline) => pipeline.windDown()), lastSenders]);
  const closed = woundDown.then(() => closeCallersFirst(pipelines));
  const reported = new Set<PipelineSupervisor>();
  const hasClosed = await hurryUntil(closed, stop, () => {
    for (const pipeline of pipelines) {
      if (performance.now() >= stop.deadline && pipeline.unfinishedRuns > 0 && !reported.has(pipeline)) {
        reported.add(pipeline);
        new Logger(pipeline.definition.name).warn(describeInterruption(pipeline, stop));
      }
      pipeline.hurry(stop);
    }
  });
  if (!hasClosed) new Logger('Host').warn(`${stop.reason}, and no longer waits for its triggers to close`);
}

/** What is left are commands from other hosts, which may call on. */
async function closeCallersFirst(pipelines: readonly PipelineSupervisor[]): Promise<void> {
  const byDefinition = new Map(pipelines.map((pipeline) => [pipeline.definition, pipeline]));
  const calls = [...new Set(pipelines.map(({ dataflow }) => dataflow))]
    .flatMap(edgesOf)
    .filter(({ kind }) => kind === 'command');
  const closings = new Map<PipelineSupervisor, Promise<void> | undefined>();
  const close = async (pipeline: PipelineSupervisor): Promise<void> => {
    if (!closings.has(pipeline)) {
      // Marked first, which ends the walk at a cycle.
      closings.set(pipeline, undefined);
      const callers = calls
        .filter(({ to }) => to === pipeline.definition)
        .flatMap(({ from }) => byDefinition.get(from) ?? []);
      closings.set(
        pipeline,
        Promise.all(callers.map(close)).then(() => pipeline.close()),
      );
    }
    return closings.get(pipeline);
  };
  await Promise.all(pipelines.map(close));
}

function describeInterruption({ activeRuns, unfinishedRuns }: PipelineSupervisor, { reason }: Stop): string {
  const turns = activeRuns.filter(({ request }) => request.hasNoSource).length;
  const fates = [
    turns < unfinishedRuns && `${unfinishedRuns - turns} whose data stays at its source`,
    turns > 0 && `${turns} that a timer started and whose data is not kept`,
  ];
  return `${reason}, and interrupts the runs that outlasted --shutdown-timeout: ${fates.filter(Boolean).join('; ')}`;
}
