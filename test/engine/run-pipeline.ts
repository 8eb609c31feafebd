import 'reflect-metadata';
import { webFetch } from '@dataflow-host/common';
import { NodesModule } from '@dataflow-host/nodes';
import {
  type Outside,
  parseDocument,
  parseYaml,
  PipelineCompiler,
  PipelineModule,
  Problems,
  Run,
  type RunSettings,
  stringifyJson,
  type YamlMap,
} from '@dataflow-host/pipeline';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';

@Module({ imports: [PipelineModule, NodesModule] })
class EngineModule {}

let application: ReturnType<typeof NestFactory.createApplicationContext> | undefined;

export interface LoadOptions {
  /** YAML text, as under `configurations` in a DataFlow file. */
  configurations?: string;
  baseDir?: string;
}

/** Compiles pipeline YAML with all built-in nodes, and returns whatever is wrong with it. */
export async function checkPipeline(yaml: string, options: LoadOptions = {}) {
  application ??= NestFactory.createApplicationContext(EngineModule, { logger: false, abortOnError: false });
  const compiler = (await application).get(PipelineCompiler);
  const problems = new Problems();
  const written =
    options.configurations && (parseYaml(options.configurations, 'dataflow.yaml', problems) as YamlMap);
  const configurations = written
    ? new Map([...written.entries].map(([name, { value }]) => [name, value]))
    : undefined;
  const tree = parseYaml(yaml, 'pipeline.yaml', problems);
  const baseDir = options.baseDir ?? process.cwd();
  return {
    problems,
    pipeline: tree && compiler.compile(tree, { name: 'Test', baseDir, configurations, problems }),
  };
}

/** Throws `LoadError` if the YAML does not load. */
export async function loadPipeline(yaml: string, options?: LoadOptions) {
  const { problems, pipeline } = await checkPipeline(yaml, options);
  problems.throwIfErrors();
  return pipeline!;
}

const noOtherPipelines = () => Promise.reject(new Error('This test has no other pipelines'));

export function newRun(
  settings: Partial<Omit<RunSettings, 'outside'>> & { outside?: Partial<Outside> } = {},
) {
  return new Run({
    ...settings,
    outside: { sendEvent: noOtherPipelines, call: noOtherPipelines, fetch: webFetch, ...settings.outside },
  });
}

/** JSON text in, JSON text out. */
export async function runPipeline(yaml: string, input = '{}', options: LoadOptions & { run?: Run } = {}) {
  const pipeline = await loadPipeline(yaml, options);
  try {
    return stringifyJson(await pipeline.execute(parseDocument(input), options.run ?? newRun()));
  } finally {
    await pipeline.close();
  }
}
