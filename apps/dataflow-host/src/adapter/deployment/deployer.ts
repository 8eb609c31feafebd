import { messageOf, pause } from '@dataflow-host/common';
import {
  type DataflowDefinition,
  DataflowHost,
  HOST_SETTINGS,
  type HostSettings,
  loadDeployment,
  type LoadedDeployment,
  type PipelineResult,
  secrets,
} from '@dataflow-host/dataflow';
import {
  type AdapterConfiguration,
  type DeployedPipeline,
  type DeploymentError,
  ErrorCategory,
} from '@dataflow-host/octomesh';
import { PipelineCompiler, formatProblem, type Problem } from '@dataflow-host/pipeline';
import { Inject, Injectable, Logger } from '@nestjs/common';
import { count } from '../../text/wording';
import { pipelineId } from '../adapter-settings';

const MOST_PROBLEMS_SHOWN = 20;
const START_MS = 10_000;

/** One configuration from the controller. */
export interface Deployment {
  /** New with each push, so that pushing the same again retries what could not start. */
  readonly version: string;
  readonly configuration: AdapterConfiguration;
  /** What runs in the replica that passed it on, so that a new replica can stand in for a broken edit too. */
  readonly running?: AdapterConfiguration;
}

export interface DeploymentOutcome {
  readonly version: string;
  readonly errors: readonly DeploymentError[];
}

export const rtIdOf = ({ pipelineRtEntityId }: DeployedPipeline): string =>
  pipelineRtEntityId.rtId.toLowerCase();

/** Makes this replica run what the controller has deployed, one configuration at a time. All of it stays in memory. */
@Injectable()
export class Deployer {
  /** The newest, which may not be applied yet. */
  wanted?: Deployment;
  outcome?: DeploymentOutcome;
  /** The last version of each pipeline that worked. */
  running?: AdapterConfiguration;
  /** By pipeline: what loads, but should be known. */
  notes: LoadedDeployment['notes'] = new Map();
  debugged: ReadonlySet<string> = new Set();
  private readonly logger = new Logger('Adapter');
  private isApplying = false;

  constructor(
    private readonly host: DataflowHost,
    private readonly compiler: PipelineCompiler,
    @Inject(HOST_SETTINGS) private readonly settings: HostSettings,
  ) {}

  /** Of those that come while another is applied, only the newest is kept. */
  take(deployment: Deployment): void {
    this.wanted = deployment;
    this.running ??= deployment.running;
    if (!this.isApplying) void this.catchUp();
  }

  private async catchUp(): Promise<void> {
    this.isApplying = true;
    while (this.wanted && this.outcome?.version !== this.wanted.version) {
      const { version, configuration } = this.wanted;
      const errors = await this.apply(configuration).catch((error) =>
        failureOfAll(configuration, secrets.mask(messageOf(error))),
      );
      await this.untilStarted();
      this.log(configuration, errors);
      this.outcome = { version, errors };
    }
    this.isApplying = false;
  }

  private async apply(wanted: AdapterConfiguration): Promise<DeploymentError[]> {
    const before = new Map(this.running?.pipelines.map((pipeline) => [rtIdOf(pipeline), pipeline]));
    const attempt = this.load(wanted, before);
    for (const dataflow of attempt.dataflows) secrets.addFromDataflow(dataflow);
    const areSettingsBroken = attempt.settingsErrors.length > 0;
    // Nothing new may start without its settings, such as its error pipeline.
    const refusalOf = (pipeline: DeployedPipeline): readonly Problem[] | undefined => {
      if (!areSettingsBroken) return attempt.errors.get(rtIdOf(pipeline));
      return isSame(pipeline, before.get(rtIdOf(pipeline))) ? undefined : attempt.settingsErrors;
    };
    // A broken pipeline without a previous version stays in, so that events for it wait instead of passing it by.
    const standInFor = (pipeline: DeployedPipeline) =>
      before.get(rtIdOf(pipeline)) ?? (areSettingsBroken ? [] : pipeline);
    const usable: AdapterConfiguration = {
      adapterConfiguration: (areSettingsBroken ? this.running : wanted)?.adapterConfiguration,
      pipelines: wanted.pipelines.flatMap((each) => (refusalOf(each) ? standInFor(each) : each)),
    };
    const loaded = areSettingsBroken || attempt.errors.size > 0 ? this.load(usable, before) : attempt;
    this.debugged = new Set(wanted.pipelines.filter((each) => each.isDebuggingEnabled).map(rtIdOf));
    this.noteNews(loaded.notes);
    const results = await this.deploy(loaded.dataflows);

    const runs = (rtId: string): boolean => (results.get(rtId)?.outcome ?? 'failed') !== 'failed';
    const pipelines = usable.pipelines.flatMap((each) => {
      const rtId = rtIdOf(each);
      if (!runs(rtId)) return [];
      return results.get(rtId)!.outcome === 'kept-previous' ? (before.get(rtId) ?? []) : each;
    });
    this.running = { ...usable, pipelines };

    const errors = wanted.pipelines.flatMap((pipeline) => {
      const rtId = rtIdOf(pipeline);
      const refusal = refusalOf(pipeline) ?? loaded.errors.get(rtId);
      const problems = refusal ?? results.get(rtId)?.errors ?? [];
      if (problems.length === 0 && runs(rtId)) return [];
      const verdict = runs(rtId) ? 'The previous version keeps running.' : 'The pipeline is not running.';
      const category = refusal ? ErrorCategory.Deserialization : ErrorCategory.Trigger;
      return errorFor(pipeline, category, `${describe(problems)}\n${verdict}`);
    });
    if (!areSettingsBroken) return errors;
    const errorMessage = `${describe(attempt.settingsErrors)}\nWhat was running keeps its previous settings.`;
    return [{ errorCategory: ErrorCategory.Deserialization, errorMessage }, ...errors];
  }

  private load(
    { adapterConfiguration, pipelines }: AdapterConfiguration,
    running: ReadonlyMap<string, DeployedPipeline>,
  ): LoadedDeployment {
    const texts = pipelines.map((pipeline) => ({
      rtId: rtIdOf(pipeline),
      dataFlowRtId: pipeline.dataFlowRtId.toLowerCase(),
      definition: pipeline.nodeConfiguration ?? '',
      isRunning: isSame(pipeline, running.get(rtIdOf(pipeline))),
      entities: new Map(
        pipeline.configurations?.map((each) => [each.configurationName, each.configurationValue]),
      ),
    }));
    return loadDeployment(
      { settings: adapterConfiguration ?? '', pipelines: texts },
      this.compiler,
      this.settings,
    );
  }

  private async deploy(dataflows: readonly DataflowDefinition[]): Promise<Map<string, PipelineResult>> {
    const gone = this.host.dataflows.filter(
      ({ rtId }) => !dataflows.some((dataflow) => dataflow.rtId === rtId),
    );
    // All at once, so that a port can move from one DataFlow to another.
    const results = await Promise.all([
      ...gone.map((dataflow) => this.host.remove(dataflow)),
      ...dataflows.map((dataflow) => this.host.deploy(dataflow)),
    ]);
    return new Map(
      results.flat().flatMap((result) => (result.outcome === 'removed' ? [] : [[result.rtId, result]])),
    );
  }

  /** The controller may send a command as soon as it has the result, and nobody must miss it. */
  private async untilStarted(): Promise<void> {
    const deadline = performance.now() + START_MS;
    const isStarting = () => this.host.pipelines.some(({ status }) => status.state === 'starting');
    while (isStarting() && performance.now() < deadline) await pause(10);
  }

  private noteNews(notes: LoadedDeployment['notes']): void {
    for (const [rtId, ofPipeline] of notes)
      for (const note of ofPipeline) if (!this.notes.get(rtId)?.includes(note)) this.logger.warn(note);
    this.notes = notes;
  }

  private log({ pipelines }: AdapterConfiguration, errors: readonly DeploymentError[]): void {
    for (const { errorMessage } of errors) this.logger.error(errorMessage);
    const failed = errors.filter(({ pipelineRtEntityId }) => pipelineRtEntityId).length;
    this.logger.log(
      `Deployed ${failed ? `${pipelines.length - failed} of ` : ''}${count(pipelines.length, 'pipeline')}`,
    );
  }
}

export function failureOfAll({ pipelines }: AdapterConfiguration, errorMessage: string): DeploymentError[] {
  if (pipelines.length === 0) return [{ errorCategory: ErrorCategory.Initialization, errorMessage }];
  return pipelines.map((pipeline) => errorFor(pipeline, ErrorCategory.Initialization, errorMessage));
}

function errorFor(
  pipeline: DeployedPipeline,
  errorCategory: ErrorCategory,
  errorMessage: string,
): DeploymentError {
  return {
    errorCategory,
    errorMessage,
    dataFlowRtId: pipeline.dataFlowRtId,
    pipelineRtEntityId: pipelineId(rtIdOf(pipeline)),
  };
}

function isSame(pipeline: DeployedPipeline, other: DeployedPipeline | undefined): boolean {
  const contentOf = (each?: DeployedPipeline) =>
    JSON.stringify([each?.dataFlowRtId, each?.nodeConfiguration, each?.configurations]);
  return contentOf(pipeline) === contentOf(other);
}

function describe(problems: readonly Problem[]): string {
  const lines = problems.slice(0, MOST_PROBLEMS_SHOWN).map(formatProblem);
  if (problems.length > lines.length) lines.push(`… and ${problems.length - lines.length} more`);
  return secrets.mask(lines.join('\n'));
}
