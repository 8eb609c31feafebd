import {
  type DataflowDefinition,
  DataflowLoader,
  type LoadSettings,
  type PipelineDefinition,
  requirePipeline,
  secrets,
  UsageError,
} from '@dataflow-host/dataflow';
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
  for (const dataflow of dataflows) secrets.addFromDataflow(dataflow);

  const all = dataflows.flatMap((dataflow) => dataflow.pipelines.map((pipeline) => ({ dataflow, pipeline })));
  if (name === undefined) return all;
  const named = requirePipeline(
    dataflows.flatMap(({ pipelines }) => pipelines),
    name,
  );
  return all.filter(({ pipeline }) => pipeline === named);
}
