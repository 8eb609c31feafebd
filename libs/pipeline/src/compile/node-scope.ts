import { resolve } from 'node:path';
import { DataError } from '../errors';
import type { OptionsClass } from '../options/option.decorator';
import { placeOf, readOptions } from '../options/read-options';
import { didYouMean } from '../suggestions';
import type { Place, Problems } from '../yaml/problems';
import type { Yaml } from '../yaml/yaml-tree';
import type { Claim, NodeInfo } from '../run/node-info';

/** How a pipeline of a DataFlow is run. */
export interface Hosting {
  readonly dataflowRtId: string;
  readonly pipelineRtId: string;
  readonly triggerTypes: readonly string[];
  /** The configuration that the DataFlow names as its `store`. */
  readonly store?: string;
  /** Other hosts can run the same pipeline at the same time. */
  readonly hasReplicas: boolean;
}

/** What a pipeline is compiled within. */
export interface PipelineSetting {
  readonly name: string;
  /** Absent for a pipeline that stands outside any DataFlow. */
  readonly tenantId?: string;
  /** What relative file paths start from. */
  readonly baseDir: string;
  /** By name. Absent for a pipeline that stands outside any DataFlow. */
  readonly configurations?: ReadonlyMap<string, Yaml>;
  /** Absent for a pipeline that stands outside any DataFlow. */
  readonly hosting?: Hosting;
  /** The limit of one run, if it is known. */
  readonly runTimeoutSeconds?: number;
  readonly problems: Problems;
}

/** A node's send to other pipelines. */
export interface Link {
  readonly nodeId: string;
  /** Absent for a broadcast. */
  readonly targetRtId?: string;
  readonly isAwaited: boolean;
  /** Not within any condition or loop. */
  readonly isUnconditional: boolean;
  readonly place: Place;
}

/** By the list of links, which the nodes of one compilation share. */
const instancesByPipeline = new WeakMap<Link[], Map<unknown, object>>();

/** A node's view of its pipeline at load. */
export class NodeScope<Options extends object = object> {
  constructor(
    readonly node: NodeInfo,
    private readonly options: Options,
    private readonly setting: PipelineSetting,
    private readonly links: Link[],
    private readonly isUnconditional: boolean,
  ) {}

  get pipelineName(): string {
    return this.setting.name;
  }

  get tenantId(): string | undefined {
    return this.setting.tenantId;
  }

  get hosting(): Hosting | undefined {
    return this.setting.hosting;
  }

  get isInDataflow(): boolean {
    return this.setting.configurations !== undefined;
  }

  /**
   * Refuses the pipeline and lets the compile go on to find more. `where` is one of the node's options, or
   * a place from `placeOf`. Throwing from `compile` refuses it too, at the node's own place.
   */
  error(message: string, where?: (keyof Options & string) | Place): void {
    this.setting.problems.add('error', this.placeOf(where), message);
  }

  /** Points out what loads, but is seldom meant. */
  warn(message: string, where?: (keyof Options & string) | Place): void {
    this.setting.problems.add('warning', this.placeOf(where), message);
  }

  /** Says what would not load, or would behave differently, on a .NET adapter. */
  noteForDotnet(message: string, where?: (keyof Options & string) | Place): void {
    this.setting.problems.add('note', this.placeOf(where), message);
  }

  /** Warns if `subject`, such as 'The wait for this answer', can take longer than a run may. */
  checkFitsRun(ms: number, subject: string, where: keyof Options & string): void {
    const limit = this.setting.runTimeoutSeconds ?? Infinity;
    if (ms > limit * 1000)
      this.warn(
        `${subject} can take ${Math.round(ms / 1000)} s, but a run ends after ${limit} s (--run-timeout)`,
        where,
      );
  }

  resolvePath(path: string): string {
    return resolve(this.setting.baseDir, path);
  }

  /** The names of the configurations that have all of `keys`, in any letter case. */
  configurationNames(...keys: string[]): string[] {
    const has = (yaml: Yaml, key: string): boolean =>
      yaml.kind === 'map' && [...yaml.entries.keys()].some((own) => own.toLowerCase() === key.toLowerCase());
    return [...(this.setting.configurations ?? [])].flatMap(([name, yaml]) =>
      keys.every((key) => has(yaml, key)) ? name : [],
    );
  }

  /** The pipeline's one instance of a class, through which a node can tell the later ones something at load. */
  ofPipeline<T extends object>(type: new () => T): T {
    const instances = instancesByPipeline.get(this.links) ?? new Map<unknown, object>();
    instancesByPipeline.set(this.links, instances);
    if (!instances.has(type)) instances.set(type, new type());
    return instances.get(type) as T;
  }

  /** A named configuration as written. Names match in any letter case. Throws `DataError` if there is none. */
  rawConfiguration(name: string): Yaml {
    const { configurations } = this.setting;
    for (const [key, yaml] of configurations ?? []) {
      if (key.toLowerCase() !== name.toLowerCase()) continue;
      this.node.configurationsRead.add(key);
      return yaml;
    }
    const hint = configurations
      ? didYouMean(name, configurations.keys())
      : ' Configurations come from a DataFlow file.';
    throw new DataError('UNKNOWN_CONFIGURATION', `There is no configuration named '${name}'.${hint}`);
  }

  /**
   * Checks a named configuration against an options class, and returns the way to get it when the node
   * runs. A pipeline outside any DataFlow still loads, and fails only then.
   */
  configuration<T extends object>(name: string, optionsClass: OptionsClass<T>): () => T {
    const { configurations, problems } = this.setting;
    const read = (): T =>
      readOptions(optionsClass, this.rawConfiguration(name), { problems, isLenient: true });
    if (!configurations) return read;
    const configuration = read();
    return () => configuration;
  }

  /** Declares a send, so that its target is checked at load and drawn in the graph. */
  link(link: Pick<Link, 'targetRtId' | 'isAwaited'>, where?: keyof Options & string): void {
    this.links.push({
      ...link,
      nodeId: this.node.id,
      isUnconditional: this.isUnconditional,
      place: this.placeOf(where),
    });
  }

  /** Declares a route or a port, so that a second use of it is refused at load. */
  claim(claim: Claim): void {
    this.node.claims.push(claim);
  }

  /** `close` is called when the pipeline has stopped and its last run has ended. */
  onClose(close: () => Promise<void> | void): void {
    this.node.closers.push(close);
  }

  private placeOf(where?: (keyof Options & string) | Place): Place {
    return typeof where === 'object' ? where : placeOf(this.options, where);
  }
}
