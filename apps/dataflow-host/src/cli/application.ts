import {
  type DataflowDefinition,
  DataflowLoader,
  findPipeline,
  type HostOptions,
  HostingModule,
  LoaderModule,
  type LoadSettings,
  type PipelineDefinition,
  UsageError,
} from '@dataflow-host/dataflow';
import { NodesModule } from '@dataflow-host/nodes';
import { didYouMean } from '@dataflow-host/pipeline';
import { type DynamicModule, type INestApplicationContext, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';

@Module({ imports: [NodesModule, LoaderModule] })
class AppModule {}

const plugins: DynamicModule[] = [];

/** Gives the nodes of a plugin to every application that is created from now on. */
export function addPlugin(plugin: DynamicModule): void {
  plugins.push(plugin);
}

/** The application: all nodes, and what a command needs beyond them. */
export function appModule(...imports: NonNullable<DynamicModule['imports']>): DynamicModule {
  return { module: AppModule, imports: [...plugins, ...imports] };
}

/** Without options, an application that only loads files. With them, a host that is running. */
export function createApplication(host?: HostOptions): Promise<INestApplicationContext> {
  const root = host ? appModule(HostingModule.forRoot(host)) : appModule();
  return NestFactory.createApplicationContext(root, { abortOnError: false });
}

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
