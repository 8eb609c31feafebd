import { messageOf } from '@dataflow-host/common';
import { formatProblem, LoadError } from '@dataflow-host/pipeline';
import {
  Inject,
  Injectable,
  Logger,
  type OnModuleDestroy,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { checkSelfContained } from '../definition/check-dataflow';
import { type DataflowDefinition, dataflowKey } from '../definition/dataflow-definition';
import { DataflowLoader } from '../definition/dataflow-loader';
import { HOST_SETTINGS, type HostSettings } from '../host-settings';
import { secrets } from '../monitoring/secrets';
import { DataflowHost } from '../supervision/dataflow-host';
import { UsageError } from '../usage.error';
import { FileWatcher } from './file-watcher';

/** Deploys the DataFlows of the host's files, and follows their changes. */
@Injectable()
export class FileDeployer implements OnApplicationBootstrap, OnModuleDestroy {
  /** Why the pipelines that run are not those of the files, after a reload was refused. */
  refusal?: { readonly time: string; readonly reason: string };
  /** For whatever else is read again on a reload. If it throws, the reload is refused. */
  beforeReload?: () => void;
  private readonly logger = new Logger('Host');
  private readonly watcher: FileWatcher;
  private deployed = new Map<string, DataflowDefinition>();
  private reloads: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: DataflowHost,
    private readonly loader: DataflowLoader,
    @Inject(HOST_SETTINGS) private readonly settings: HostSettings,
  ) {
    this.watcher = new FileWatcher(settings.paths, () => this.reload());
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.hasFiles) return;
    await (this.reloads = this.deployAll());
    if (this.settings.watch) void this.watcher.watch();
  }

  onModuleDestroy(): void {
    this.watcher.close();
  }

  /** Reads the files again and swaps the pipelines that changed. If the files do not load, all stays as it is. */
  reload(): Promise<void> {
    const reload = async (): Promise<void> => {
      if (!this.host.isRunning) return;
      try {
        this.beforeReload?.();
        if (this.hasFiles) await this.deployAll();
        this.refusal = undefined;
      } catch (error) {
        this.refusal = { time: new Date().toISOString(), reason: secrets.mask(messageOf(error)) };
        this.logger.error(`Not reloaded; the pipelines keep running as they were.\n${messageOf(error)}`);
      }
    };
    return (this.reloads = this.reloads.then(reload, reload));
  }

  private get hasFiles(): boolean {
    return this.settings.paths.length + (this.settings.texts?.length ?? 0) > 0;
  }

  private async deployAll(): Promise<void> {
    const wanted = new Map(this.load().map((dataflow) => [dataflowKey(dataflow), dataflow]));
    const removed = [...this.deployed].flatMap(([key, dataflow]) => (wanted.has(key) ? [] : dataflow));
    // All at once, so that a port can move from one DataFlow to another.
    const errors = await Promise.all([
      ...removed.map(async (dataflow) => this.remove(dataflow).then(() => [])),
      ...[...wanted.values()].map((dataflow) => this.deployWhole(dataflow)),
    ]);
    if (errors.flat().length > 0) throw new LoadError(errors.flat());
  }

  /** The pipelines of a file are written to fit each other, so if one cannot start, all go back. */
  private async deployWhole(dataflow: DataflowDefinition) {
    const key = dataflowKey(dataflow);
    const previous = this.deployed.get(key);
    const errors = (await this.host.deploy(dataflow)).flatMap((result) => result.errors);
    if (errors.length === 0) this.deployed.set(key, dataflow);
    else await (previous ? this.host.deploy(previous) : this.remove(dataflow));
    return errors;
  }

  private remove(dataflow: DataflowDefinition): Promise<unknown> {
    this.deployed.delete(dataflowKey(dataflow));
    return this.host.remove(dataflow);
  }

  private load(): readonly DataflowDefinition[] {
    const { paths, broker, adapterRtId } = this.settings;
    const { dataflows, problems, stamps } = this.loader.load(paths, this.settings);
    this.watcher.loaded = stamps;
    if (!broker) checkSelfContained(dataflows, problems);
    problems.throwIfErrors();
    if (dataflows.length === 0) {
      throw new UsageError(
        `There is no DataFlow in ${paths.join(', ')}. A DataFlow file has 'rtId' and 'pipelines'; to run one pipeline file, use 'exec'.`,
      );
    }
    const logger = new Logger('DataFlow');
    if (!dataflows.some(({ pipelines }) => pipelines.some(({ compile }) => compile))) {
      logger.warn(
        `No pipeline runs here${adapterRtId ? `: the adapter ${adapterRtId} executes none that is enabled` : ''}`,
      );
    }
    for (const problem of problems.all)
      if (problem.severity === 'warning') logger.warn(formatProblem(problem));
    return dataflows;
  }
}
