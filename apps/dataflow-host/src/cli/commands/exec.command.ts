import { webFetch } from '@dataflow-host/common';
import { DataflowLoader, kindOf, UsageError, YamlFiles } from '@dataflow-host/dataflow';
import { Repositories } from '@dataflow-host/nodes';
import {
  type CompiledPipeline,
  DataError,
  type NodeVisit,
  type Outside,
  Problems,
  Run,
  stringifyJson,
} from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import { withLogging } from '../log-flags';
import { createApplication } from '../application';
import { flag } from '../flag';
import { abbreviate } from '../../text/json-changes';
import { print } from '../output';
import { readInput } from '../../text/read-text';
import { type RepositoryFlags, repositorySettings, withRepositoryFlags } from '../repository-flags';
import { type LimitFlags, withLimitFlags, withTenantFlag } from '../settings';
import { describeVisit } from '../trace';

interface ExecFlags extends LimitFlags, RepositoryFlags {
  tenant: string;
  input?: string;
  trace?: boolean;
  dryRun?: boolean;
}

const logger = new Logger('exec');

/** One pipeline on its own has no others to talk to. */
const alone: Outside = {
  sendEvent: (targetRtId, payload) =>
    Promise.resolve(
      logger.warn(
        `Not sent, as exec runs no other pipeline: an event to ${targetRtId ?? 'all'} with ${abbreviate(payload)}`,
      ),
    ),
  call: (targetRtId) =>
    Promise.reject(
      new DataError(
        'UNKNOWN_TARGET',
        `exec runs no other pipeline, so it cannot await ${targetRtId}. Use 'call' on the DataFlow, or 'test' with a stubbed reply.`,
      ),
    ),
  fetch: webFetch,
};

export function execCommand(program: Command): void {
  const command = program
    .command('exec')
    .description('run the transformations of a pipeline once and print the final document')
    .argument('<pipeline>', 'a pipeline file')
    .addOption(flag('--input <file>', 'the JSON to start with, or - for standard input; the default is {}'))
    .addOption(flag('--trace', 'show on stderr what each node changed'))
    .addOption(flag('--dry-run', 'send and write nothing'));
  withLogging(withRepositoryFlags(withTenantFlag(withLimitFlags(command))), 'text').action(exec);
}

async function exec(file: string, flags: ExecFlags): Promise<void> {
  const application = await createApplication();
  application.get(Repositories).defaults = { repository: repositorySettings(flags), tenantId: flags.tenant };
  const pipeline = load(file, application.get(DataflowLoader));
  const input = await readInput(flags.input, flags.maxDepth);
  const observer = flags.trace
    ? (visit: NodeVisit) => void process.stderr.write(`${describeVisit(visit)}\n`)
    : undefined;
  const run = new Run({
    outside: alone,
    isDryRun: flags.dryRun,
    timeoutMs: flags.runTimeout * 1000,
    observer,
  });
  try {
    print(stringifyJson(await pipeline.execute(input, run)));
  } finally {
    await pipeline.close();
    await application.close();
  }
  for (const { node, message, record } of run.records.rejected) {
    logger.warn(`${node?.label} rejected a record. ${message}: ${abbreviate(record)}`);
  }
  if (run.executionResult !== undefined) logger.log(`Execution result: ${run.executionResult}`);
}

function load(file: string, loader: DataflowLoader): CompiledPipeline {
  const problems = new Problems();
  const yaml = new YamlFiles(problems).read(file);
  const kind = yaml && kindOf(yaml);
  if (kind && kind !== 'pipeline')
    throw new UsageError(`${file} is not a pipeline file. Use '${kind === 'test' ? 'test' : 'run'}' for it.`);
  const pipeline = yaml && loader.compileAlone(yaml, problems);
  problems.throwIfErrors();
  return pipeline!;
}
