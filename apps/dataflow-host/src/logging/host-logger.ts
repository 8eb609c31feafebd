import { logFieldsOf, secrets } from '@dataflow-host/dataflow';
import { Run } from '@dataflow-host/pipeline';
import type { LoggerService } from '@nestjs/common';
import { destination, type Level, pino, type Logger as Pino } from 'pino';
import { ID_FIELDS, textLine } from './text-line';

export interface LogSettings {
  logLevel: Level;
  logFormat?: 'json' | 'text';
}

/** Nest's account of its own start-up, and its copy of errors that the command line reports. */
// The bundler may put an underscore before a class name, or a number after it.
const NEST_CONTEXT =
  /^_?(?:NestFactory|InstanceLoader|RoutesResolver|RouterExplorer|NestApplication|ExceptionHandler)\d*$/;

/** A message is text, or an object with `message` and further fields. The last parameter is the context. */
export class HostLogger implements LoggerService {
  private readonly pino: Pino;

  constructor({ logLevel, logFormat = process.stderr.isTTY ? 'text' : 'json' }: LogSettings) {
    const stderr = destination({ fd: 2, sync: true });
    this.pino = pino(
      {
        level: logLevel,
        base: null,
        timestamp: pino.stdTimeFunctions.isoTime,
        formatters: { level: (level) => ({ level }) },
      },
      logFormat === 'json' ? stderr : { write: (line) => stderr.write(textLine(line)) },
    );
  }

  debug(message: unknown, ...rest: unknown[]): void {
    this.write('debug', message, rest);
  }

  log(message: unknown, ...rest: unknown[]): void {
    this.write('info', message, rest);
  }

  warn(message: unknown, ...rest: unknown[]): void {
    this.write('warn', message, rest);
  }

  error(message: unknown, ...rest: unknown[]): void {
    this.write('error', message, rest);
  }

  private write(level: Level, entry: unknown, rest: unknown[]): void {
    const context = rest.at(-1) as string;
    if (!this.pino.isLevelEnabled(level) || NEST_CONTEXT.test(context)) return;
    const { message, ...fields } = fieldsOf(entry);
    this.pino[level](
      { context, ...(Run.active && logFieldsOf(Run.active)), ...masked(fields) },
      '%s',
      secrets.mask(String(message)),
    );
  }
}

function fieldsOf(entry: unknown): { message?: unknown } {
  if (entry instanceof Error) return { message: entry.message };
  return typeof entry === 'object' && entry !== null ? entry : { message: entry };
}

function masked(fields: object): object {
  const json = JSON.stringify(fields, (key, value: unknown) => {
    if (typeof value === 'bigint') return `${value}`;
    return typeof value === 'string' && !ID_FIELDS.has(key) ? secrets.mask(value) : value;
  });
  return JSON.parse(json) as object;
}
