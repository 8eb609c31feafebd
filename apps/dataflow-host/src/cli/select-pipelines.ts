import {
  type DataflowDefinition,
  DataflowLoader,
  findPipeline,
  type LoadSettings,
  type PipelineDefinition,
  UsageError,
} from '@dataflow-host/dataflow';
import { didYouMean } from '@dataflow-host/pipeline';
import { createApplication } from './application';

export interface Selected {
  readonly dataflow: DataflowDefinition;
  readonly pipeline: PipelineDefinition;
}

/** The pipelines at `path`, or the one named, for commands that need their addresses and run none. */
export async function selectPipelines(
  path: string,
  name: string | undefined,
  settings: LoadSettings,
): Promise<Selected[]> {
  const loader = (await createApplication()).get(DataflowLoader);
  const { dataflows, problems } = loader.load([path], { ...settings, only: [] });
  problems.throwIfErrors();
  if (dataflows.length === 0) throw new UsageError(`There is no DataFlow in ${path}`);

  const all = dataflows.flatMap((dataflow) => dataflow.pipelines.map((pipeline) => ({ dataflow, pipeline })));
  if (name === undefined) return all;
  const named = all.filter(({ dataflow, pipeline }) =>
    findPipeline({ ...dataflow, pipelines: [pipeline] }, name),
  );
  if (named.length > 1) throw new UsageError(`Several pipelines are named '${name}'. Use the rtId.`);
  if (named.length === 1) return named;
  throw new UsageError(
    `There is no pipeline '${name}' in ${path}.${didYouMean(
      name,
      all.map(({ pipeline }) => pipeline.name),
    )}`,
  );
}
