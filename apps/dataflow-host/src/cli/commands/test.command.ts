import { DEFAULT_SETTINGS, kindOf, UsageError, YamlFiles } from '@dataflow-host/dataflow';
import { NodeCatalog, placeOf, Problems } from '@dataflow-host/pipeline';
import type { Command } from 'commander';
import { withLogging } from '../log-flags';
import { runTest } from '../../testing/run-test';
import { type LoadedTest, TestLoader } from '../../testing/test-loader';
import { createApplication } from '../application';
import { flag } from '../flag';
import { count, printable } from '../../text/wording';
import { ExitCode, print } from '../output';

interface TestFlags {
  match?: string;
}

const MOST_LINES = 20;

export function testCommand(program: Command): void {
  const command = program
    .command('test')
    .description('run pipeline tests; they need no broker and reach no server')
    .argument('<path...>', 'test files, or folders that hold them')
    .addOption(flag('--match <text>', 'run only the tests whose names contain this'));
  withLogging(command, 'text').action(test);
  // What the pipelines log would bury the results.
  const logLevel = command.options.find((option) => option.name() === 'log-level')!.default('error');
  command.setOptionValueWithSource(logLevel.attributeName(), logLevel.defaultValue, 'default');
}

async function test(paths: string[], { match = '' }: TestFlags): Promise<void> {
  const all = await load(paths);
  const chosen = all.filter(({ test }) => test.name.toLowerCase().includes(match.toLowerCase()));
  if (chosen.length === 0) throw new UsageError(`No test has '${match}' in its name`);

  let failed = 0;
  for (const loaded of chosen) {
    const faults = await runTest(loaded);
    const { file, line } = placeOf(loaded.test);
    print(printable(`${faults.length > 0 ? 'FAIL' : 'ok  '}  ${file}:${line}  ${loaded.test.name}`));
    for (const fault of faults.slice(0, MOST_LINES)) print(`        ${fault}`);
    if (faults.length > MOST_LINES) print(`        … and ${faults.length - MOST_LINES} more`);
    if (faults.length > 0) failed++;
  }
  print(`${count(chosen.length, 'test')}: ${chosen.length - failed} passed, ${failed} failed`);
  if (failed > 0) process.exitCode = ExitCode.Failed;
}

async function load(paths: readonly string[]): Promise<LoadedTest[]> {
  const problems = new Problems();
  const loader = new TestLoader((await createApplication()).get(NodeCatalog), DEFAULT_SETTINGS, problems);
  const tests: LoadedTest[] = [];
  for (const yaml of new YamlFiles(problems).find(paths)) {
    if (kindOf(yaml) === 'test') tests.push(...(await loader.load(yaml)));
    else if (paths.includes(yaml.place.file))
      problems.error(yaml.place, "This is not a test file: it has no 'tests'");
  }
  problems.throwIfErrors();
  if (tests.length === 0) throw new UsageError(`There is no test file in ${paths.join(', ')}`);
  return tests;
}
