import { formatProblem, type PipelineCompiler, type Problem, Problems } from '@dataflow-host/pipeline';
import { assembleDataflow } from '../definition/assemble-dataflow';
import { checkDataflows, checkSelfContained } from '../definition/check-dataflow';
import {
  broadcastTargets,
  type DataflowDefinition,
  type PipelineDefinition,
} from '../definition/dataflow-definition';
import type { LoadSettings } from '../definition/dataflow-draft';
import { AdapterSettingsText, SETTINGS_FILE } from './adapter-settings-text';
import { type PipelineText, readDeployedDataflow, startOf } from './deployed-draft';

/** What OctoMesh's controller has deployed to an adapter. */
export interface DeploymentTexts {
  /** See `AdapterSettingsText`. */
  readonly settings: string;
  readonly pipelines: readonly PipelineText[];
}

export interface LoadedDeployment {
  /** A pipeline with errors has no `compile`, and the others can run. */
  readonly dataflows: readonly DataflowDefinition[];
  /** By rtId, for the pipelines that have any. */
  readonly errors: ReadonlyMap<string, readonly Problem[]>;
  /** By rtId: what loads, but should be known. */
  readonly notes: ReadonlyMap<string, readonly string[]>;
  /** While there are any, no pipeline has a `compile`. */
  readonly settingsErrors: readonly Problem[];
}

export function loadDeployment(
  texts: DeploymentTexts,
  compiler: PipelineCompiler,
  settings: LoadSettings,
): LoadedDeployment {
  const problems = new Problems();
  const settingsText = new AdapterSettingsText(texts.settings, settings.tenantId, problems);
  // The controller's order changes from one push to the next.
  const inOrder = texts.pipelines.toSorted((a, b) => a.rtId.localeCompare(b.rtId));

  const dataflows = [...new Set(inOrder.map(({ dataFlowRtId }) => dataFlowRtId))].map((rtId) => {
    const pipelines = inOrder.filter(({ dataFlowRtId }) => dataFlowRtId === rtId);
    const assemble = (targets: string[]): DataflowDefinition => {
      const context = { ...settings, problems };
      const draft = readDeployedDataflow(pipelines, settingsText.of(rtId), targets, context);
      // Pipelines may have different entities of one name, and the secrets of all must be known.
      const configurations = draft.pipelines.flatMap(({ rtId, configurations }) =>
        [...configurations].map(([name, yaml]) => [`${rtId} ${name}`, yaml] as const),
      );
      return { ...assembleDataflow(draft, compiler, context), configurations: new Map(configurations) };
    };
    // Only compiling shows which pipelines of other adapters are sent to.
    const alone = assemble([]);
    const known = new Set(alone.pipelines.map(({ address }) => address.pipelineRtId));
    const targets = alone.pipelines.flatMap(({ links }) =>
      links.flatMap(({ targetRtId }) => targetRtId ?? []),
    );
    return targets.every((rtId) => known.has(rtId)) ? alone : assemble(targets);
  });
  const running = new Set(inOrder.flatMap(({ rtId, isRunning }) => (isRunning ? rtId : [])));
  checkDataflows(dataflows, problems, ({ address }) => running.has(address.pipelineRtId));
  if (!settings.broker) checkSelfContained(dataflows, problems);
  return sortProblems(dataflows, problems.all);
}

/** Gives each problem to its pipeline, so that one broken pipeline holds up no other. */
function sortProblems(
  dataflows: readonly DataflowDefinition[],
  problems: readonly Problem[],
): LoadedDeployment {
  const errors = new Map<string, Problem[]>();
  const notes = new Map<string, string[]>();
  for (const dataflow of dataflows) {
    for (const pipeline of dataflow.pipelines.filter(({ placement }) => placement === 'here')) {
      const rtId = pipeline.address.pipelineRtId;
      const { file } = startOf(rtId);
      const inText = problems.filter(({ place }) => place.file === file);
      const own = [...inText.filter(isError), ...pipeline.errors.filter(({ place }) => place.file !== file)];
      if (own.length > 0) errors.set(rtId, own);
      const warnings = inText.filter(({ severity }) => severity === 'warning').map(formatProblem);
      notes.set(rtId, [...broadcastNotes(dataflow, pipeline), ...warnings]);
    }
  }
  const given = new Set([...errors.values()].flat().map(formatProblem));
  const settingsErrors = problems.filter((problem) => isError(problem) && !given.has(formatProblem(problem)));

  const barred = (pipeline: PipelineDefinition): PipelineDefinition => {
    const own = [...settingsErrors, ...(errors.get(pipeline.address.pipelineRtId) ?? [])];
    return own.length > 0 && pipeline.placement === 'here'
      ? { ...pipeline, compile: undefined, errors: own }
      : pipeline;
  };
  return {
    dataflows: dataflows.map((dataflow) => ({ ...dataflow, pipelines: dataflow.pipelines.map(barred) })),
    errors,
    notes,
    settingsErrors,
  };
}

const isError = ({ severity }: Problem): boolean => severity === 'error';

/** The controller tells an adapter nothing of the pipelines on other adapters. */
function broadcastNotes(dataflow: DataflowDefinition, pipeline: PipelineDefinition): string[] {
  if (pipeline.links.every(({ targetRtId }) => targetRtId)) return [];
  const reached = broadcastTargets(dataflow, pipeline).map(({ name }) => name);
  return [
    `The broadcast of ${pipeline.name} reaches ${reached.length > 0 ? `only ${reached.join(', ')}` : 'no pipeline'}. ` +
      `It cannot reach pipelines on other adapters unless ${SETTINGS_FILE} lists them under the DataFlow's rtId.`,
  ];
}
