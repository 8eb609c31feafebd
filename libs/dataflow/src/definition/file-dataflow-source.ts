import { type FSWatcher, statSync, watch } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { formatProblem } from '@dataflow-host/pipeline';
import { Inject, Injectable, Logger } from '@nestjs/common';
import { HOST_SETTINGS, type HostSettings } from '../host-settings';
import { UsageError } from '../usage.error';
import { checkSelfContained } from './check-dataflow';
import type { DataflowDefinition } from './dataflow-definition';
import { DataflowLoader } from './dataflow-loader';
import { DataflowSource } from './dataflow-source';

/** An editor saves in several steps. */
const QUIET_MS = 150;

@Injectable()
export class FileDataflowSource extends DataflowSource {
  private readonly logger = new Logger('DataFlow');
  private readonly watchers = new Map<string, FSWatcher>();
  private files: readonly string[] = [];
  private onEvent?: (event: string, name: string | null) => void;

  constructor(
    private readonly loader: DataflowLoader,
    @Inject(HOST_SETTINGS) private readonly settings: HostSettings,
  ) {
    super();
  }

  load(): readonly DataflowDefinition[] {
    const { paths, broker, adapterRtId } = this.settings;
    const { dataflows, problems, paths: files } = this.loader.load(paths, this.settings);
    this.files = files;
    this.watchFolders();
    if (!broker) checkSelfContained(dataflows, problems);
    problems.throwIfErrors();
    if (dataflows.length === 0) {
      throw new UsageError(
        `There is no DataFlow in ${paths.join(', ')}. A DataFlow file has 'rtId' and 'pipelines'; to run one pipeline file, use 'exec'.`,
      );
    }
    if (!dataflows.some(({ pipelines }) => pipelines.some(({ compiled }) => compiled))) {
      this.logger.warn(
        `No pipeline runs here${adapterRtId ? `: the adapter ${adapterRtId} executes none that is enabled` : ''}`,
      );
    }
    for (const problem of problems.all)
      if (problem.severity === 'warning') this.logger.warn(formatProblem(problem));
    return dataflows;
  }

  watch(changed: () => void): () => void {
    let timer: NodeJS.Timeout | undefined;
    if (this.settings.watch) {
      this.onEvent = (_, name) => {
        // Kubernetes updates a mounted ConfigMap by swapping the link `..data`.
        const matters =
          !name || /\.ya?ml$|^\.\.data$/i.test(name) || this.files.some((file) => file.endsWith(name));
        if (!matters) return;
        clearTimeout(timer);
        timer = setTimeout(changed, QUIET_MS);
      };
      this.watchFolders();
    }
    return () => {
      clearTimeout(timer);
      this.onEvent = undefined;
      for (const watcher of this.watchers.values()) watcher.close();
    };
  }

  /** Folders rather than files, since editors replace a file when they save it. */
  private watchFolders(): void {
    if (!this.onEvent) return;
    for (const folder of [...this.settings.paths.map((path) => resolve(path)), ...this.files.map(dirname)]) {
      if (this.watchers.has(folder) || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
      this.watchers.set(
        folder,
        watch(folder, this.onEvent).on('error', () => this.watchers.delete(folder)),
      );
    }
  }
}
