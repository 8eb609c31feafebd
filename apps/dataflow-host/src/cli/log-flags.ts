import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import { HostLogger, type LogSettings } from '../logging/host-logger';
import { flag } from './flag';

/** Gives a command the log flags, and sends Nest's `Logger` to stderr before it runs. */
export function withLogging(command: Command, defaultFormat?: LogSettings['logFormat']): Command {
  const formatHelp = `the form of log lines${defaultFormat ? '' : '; the default is text on a terminal and json elsewhere'}`;
  return command
    .addOption(
      flag('--log-level <level>', 'the least that is logged')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .addOption(flag('--log-format <format>', formatHelp).choices(['json', 'text']).default(defaultFormat))
    .hook('preAction', () => void Logger.overrideLogger(new HostLogger(command.opts<LogSettings>())));
}
