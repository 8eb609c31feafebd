import { edgesOf } from '../definition/dataflow-graph';
import type { HostedPipeline } from './hosted-pipeline';

/** Stops pipelines so that no run waits in vain for another that has already stopped. */
export async function stopPipelines(pipelines: readonly HostedPipeline[]): Promise<void> {
  await Promise.all(pipelines.map((pipeline) => pipeline.windDown()));

  // What is left are commands from other hosts, which may call on: callers stop before those they call.
  const byDefinition = new Map(pipelines.map((pipeline) => [pipeline.definition, pipeline]));
  const calls = [...new Set(pipelines.map(({ dataflow }) => dataflow))]
    .flatMap(edgesOf)
    .filter(({ kind }) => kind === 'command');
  const stops = new Map<HostedPipeline, Promise<void> | undefined>();
  const stop = (pipeline: HostedPipeline): Promise<void> | undefined => {
    if (!stops.has(pipeline)) {
      // Marked first, which ends the walk at a cycle.
      stops.set(pipeline, undefined);
      const callers = calls
        .filter(({ to }) => to === pipeline.definition)
        .flatMap(({ from }) => byDefinition.get(from) ?? []);
      stops.set(
        pipeline,
        Promise.all(callers.map(async (caller) => stop(caller))).then(() => pipeline.stop()),
      );
    }
    return stops.get(pipeline);
  };
  await Promise.all(pipelines.map(async (pipeline) => stop(pipeline)));
}
