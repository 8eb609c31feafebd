import { formatProblem, type Problem } from '@dataflow-host/pipeline';
import type { Command } from 'commander';
import { withLogging } from '../log-flags';
import { validateFiles } from '../../validation/validate-files';
import { createApplication } from '../application';
import { flag } from '../flag';
import { count, printable } from '../../text/wording';
import { ExitCode, print } from '../output';
import {
  type LimitFlags,
  type LoadFlags,
  loadSettings,
  withLoadFlags,
  withRunTimeoutFlag,
} from '../settings';

interface ValidateFlags extends LoadFlags, Pick<LimitFlags, 'runTimeout'> {
  replicas?: boolean;
  notes: boolean;
}

export function validateCommand(program: Command): void {
  const command = program
    .command('validate')
    .description('report every problem in these files or folders, without running anything')
    .argument('<path...>', 'DataFlow, ImportRt, pipeline or test files, or folders that hold them')
    .addOption(flag('--no-notes', 'leave out what would differ on a .NET adapter'))
    .addOption(flag('--replicas', 'check as for hosts that share a broker'));
  withLogging(withRunTimeoutFlag(withLoadFlags(command)), 'text').action(validate);
}

async function validate(paths: string[], flags: ValidateFlags): Promise<void> {
  const broker = flags.replicas ? { urls: [], instancePrefix: '' } : undefined;
  const settings = { ...loadSettings(flags), broker, runTimeoutSeconds: flags.runTimeout };
  const { fileCount, problems } = await validateFiles(await createApplication(), paths, settings);
  const severities: Problem['severity'][] = flags.notes ? ['error', 'warning', 'note'] : ['error', 'warning'];
  const amountOf = (wanted: string): number => problems.filter(({ severity }) => severity === wanted).length;

  for (const problem of problems)
    if (severities.includes(problem.severity)) print(printable(formatProblem(problem)));
  const amounts = severities.map((severity) => count(amountOf(severity), severity));
  print(`Checked ${count(fileCount, 'file')}: ${amounts.join(', ')}`);
  if (amountOf('error') > 0) process.exitCode = ExitCode.BadUsage;
}
