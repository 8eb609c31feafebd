import { messageOf } from '@dataflow-host/common';
import 'reflect-metadata';
import { UsageError } from '@dataflow-host/dataflow';
import { LoadError } from '@dataflow-host/pipeline';
import { Command, CommanderError } from 'commander';
import { description, version } from '../../../../package.json';
import { withPluginFlag } from './plugin-flag';
import { callCommand } from './commands/call.command';
import { errorsCommand } from './commands/errors.command';
import { execCommand } from './commands/exec.command';
import { initCommand } from './commands/init.command';
import { pauseCommands } from './commands/pause.command';
import { retireCommand } from './commands/retire.command';
import { runCommand } from './commands/run.command';
import { schemaCommand } from './commands/schema.command';
import { searchCommand } from './commands/search.command';
import { statusCommand } from './commands/status.command';
import { testCommand } from './commands/test.command';
import { validateCommand } from './commands/validate.command';
import { ExitCode, flushOutput } from './output';

const COMMANDS = [
  runCommand,
  execCommand,
  callCommand,
  validateCommand,
  testCommand,
  statusCommand,
  pauseCommands,
  searchCommand,
  errorsCommand,
  retireCommand,
  schemaCommand,
  initCommand,
];

const USE_NODES = ['run', 'exec', 'call', 'validate', 'test', 'schema'];

const FIRST_STEPS = `
To begin:
  dataflow-host init demo
  dataflow-host run demo

'dataflow-host <command> --help' lists the flags of a command.`;

export function createProgram(): Command {
  const program = new Command('dataflow-host')
    .description(description)
    .version(version, '-v, --version', 'print the version')
    .addHelpText('after', FIRST_STEPS)
    .showHelpAfterError("Run with '--help' for usage.")
    .exitOverride();
  for (const addTo of COMMANDS) addTo(program);
  for (const command of program.commands) if (USE_NODES.includes(command.name())) withPluginFlag(command);
  return program;
}

/** A command reports a failed run or check by throwing, or by setting `process.exitCode`. */
export async function runCommandLine(argv: readonly string[]): Promise<never> {
  try {
    await createProgram().parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error);
  }
  await flushOutput();
  // A node that was interrupted at shutdown may still hold a socket.
  process.exit();
}

function report(error: unknown): ExitCode {
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitCode.Fine : ExitCode.BadUsage;
  process.stderr.write(error instanceof LoadError ? `${error.message}\n` : `error: ${messageOf(error)}\n`);
  return error instanceof LoadError || error instanceof UsageError ? ExitCode.BadUsage : ExitCode.Failed;
}
