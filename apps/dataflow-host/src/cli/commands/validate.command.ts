import { formatProblem, type Problem } from '@dataflow-host/pipeline';
import type { Command } from 'commander';
import { withLogging } from '../log-flags';
import { validateFiles } from '../../validation/validate-files';
import { createApplication } from '../application';
import { flag } from '../flag';
import { count, printable } from '../../text/wording';
import { ExitCode, print } from '../output';
import { type LoadFlags, loadSettings, withLoadFlags } from '../settings';

interface ValidateFlags extends LoadFlags {
  notes: boolean;
}

export function validateCommand(program: Command): void {
  const command = program
    .command('validate')
    .description('report every problem in these files or folders, without running anything')
    .argument('<path...>', 'DataFlow, ImportRt, pipeline or test files, or folders that hold them')
    .addOption(flag('--no-notes', 'leave out what would differ on a .NET adapter'));
  withLogging(withLoadFlags(command), 'text').action(validate);
}

async function validate(paths: string[], flags: ValidateFlags): Promise<void> {
  const { fileCount, problems } = await validateFiles(await createApplication(), paths, loadSettings(flags));
  const severities: Problem['severity'][] = flags.notes ? ['error', 'warning', 'note'] : ['error', 'warning'];
  const amountOf = (wanted: string): number => problems.filter(({ severity }) => severity === wanted).length;

  for (const problem of problems)
    if (severities.includes(problem.severity)) print(printable(formatProblem(problem)));
  const amounts = severities.map((severity) => count(amountOf(severity), severity));
  print(`Checked ${count(fileCount, 'file')}: ${amounts.join(', ')}`);
  if (amountOf('error') > 0) process.exitCode = ExitCode.BadUsage;
}
