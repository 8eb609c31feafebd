import { DEFAULT_SETTINGS } from '@dataflow-host/dataflow';
import {
  DataError,
  type Outside,
  parseDocument,
  parseYaml,
  PipelineCompiler,
  Problems,
  Run,
  stringifyJson,
  toPlain,
  type YamlMap,
} from '@dataflow-host/pipeline';
import type { ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { AppModule } from '../app.module';

/** `providers` and `imports` bring your node and what it injects. The built-in nodes are always there. */
export interface NodeTest extends Pick<ModuleMetadata, 'providers' | 'imports'> {
  /** The document to start with; the default is `{}`. */
  readonly input?: unknown;
  /** The same as JSON text, for numbers that JavaScript would change. */
  readonly inputJson?: string;
  /** As under `configurations` in a DataFlow file. */
  readonly configurations?: Readonly<Record<string, unknown>>;
  readonly isDryRun?: boolean;
  /** Answers what the node requests through `run.outside.fetch`. Without it, a request fails. */
  readonly fetch?: Outside['fetch'];
}

export interface NodeTestResult {
  /** The document after the node. */
  readonly output: unknown;
  readonly outputJson: string;
  /** `to` is an rtId, and absent for a broadcast. */
  readonly events: readonly { readonly to?: string; readonly payload: unknown }[];
  readonly errorRecords: readonly {
    readonly code: string;
    readonly message: string;
    readonly record: unknown;
  }[];
}

/**
 * Runs one transformation, given as it is written in a pipeline, with no broker and no host. Rejects with a
 * `LoadError` if its options are wrong, and with the node's error, which has its `code`, if the run fails.
 */
export async function runNode(
  node: Readonly<Record<string, unknown>>,
  test: NodeTest = {},
): Promise<NodeTestResult> {
  const { providers, imports, input = {}, inputJson = JSON.stringify(input), isDryRun } = test;
  const root = AppModule.with({ module: class NodeTestModule {}, providers, imports });
  const application = await NestFactory.createApplicationContext(root, {
    abortOnError: false,
    logger: false,
  });
  const events: NodeTestResult['events'][number][] = [];
  const outside: Outside = {
    sendEvent: (to, payload) => Promise.resolve(void events.push({ to, payload: toPlain(payload) })),
    call: (to) => Promise.reject(new DataError('NO_STUB', `runNode runs no other pipeline, such as ${to}`)),
    fetch: test.fetch ?? (() => Promise.reject(new DataError('NO_STUB', "Give runNode a 'fetch'"))),
  };
  try {
    const pipeline = compile(application.get(PipelineCompiler), node, test);
    const run = new Run({ outside, isDryRun, timeoutMs: DEFAULT_SETTINGS.runTimeoutSeconds * 1000 });
    const output = await pipeline.execute(parseDocument(inputJson), run).finally(() => pipeline.close());
    const errorRecords = run.records.rejected.map(({ code, message, record }) => ({
      code,
      message,
      record: toPlain(record),
    }));
    return { output: toPlain(output), outputJson: stringifyJson(output), events, errorRecords };
  } finally {
    await application.close();
  }
}

function compile(compiler: PipelineCompiler, node: object, { configurations = {} }: NodeTest) {
  const problems = new Problems();
  const asYaml = (value: object, name: string) => parseYaml(JSON.stringify(value), name, problems) as YamlMap;
  const { entries } = asYaml(configurations, 'configurations');
  const pipeline = compiler.compile(asYaml({ transformations: [node] }, 'node'), {
    name: 'Test',
    baseDir: process.cwd(),
    configurations: new Map([...entries].map(([name, { value }]) => [name, value])),
    problems,
  });
  problems.throwIfErrors();
  return pipeline;
}
