import { ignore } from '@dataflow-host/common';
import {
  DataflowHost,
  DEFAULT_OUTAGE_TIMEOUT_SECONDS,
  FileDeployer,
  type HostSettings,
  secrets,
  UsageError,
} from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { type INestApplicationContext, Logger } from '@nestjs/common';
import type { Command } from 'commander';
import type { AdapterSettings } from '../../adapter/adapter-settings';
import { adapterSettings, withAdapterFlags } from '../adapter-flags';
import { withLogging } from '../log-flags';
import { type OutboxFlags, withOutbox, withOutboxFlags } from '../outbox-flags';
import { startTracing } from '../../tracing/start-tracing';
import { AccessPolicy } from '../../access/access-policy';
import { createApplication, createHttpApplication } from '../application';
import { countersTable, showProgress } from '../counters-report';
import { commaList, flag, wholeNumber } from '../flag';
import { count } from '../../text/wording';
import { ExitCode, print } from '../output';
import { readSettingFile } from '../../text/read-text';
import { type HostFlags, hostSettings, withHostFlags } from '../settings';
import { optimizeOnlyHotCode } from '../../v8-flags';
import { untilConnected } from '../with-hub';

interface RunFlags extends HostFlags, OutboxFlags {
  port?: number;
  host: string;
  token?: string;
  tokenFile?: string;
  only?: string[];
  watch?: boolean;
  once?: boolean;
  nodes?: boolean;
  outageTimeout: number;
}

const DEFAULT_PORT = 8080;

export function runCommand(program: Command): void {
  const command = program
    .command('run')
    .description('host the DataFlows in these files or folders, or those that OctoMesh deploys')
    .argument('[path...]', 'DataFlow files, ImportRt files, or folders that hold them')
    .addOption(
      flag('--port <port>', `the HTTP port; the default is ${DEFAULT_PORT}, and none with --once`).argParser(
        wholeNumber(0, 65_535),
      ),
    )
    .addOption(flag('--host <address>', 'the address that HTTP listens on').default('127.0.0.1'))
    .addOption(
      flag('--token <token>', 'what the console, the API and HTTP triggers ask for; needed beyond loopback'),
    )
    .addOption(flag('--token-file <file>', 'a file that holds the token').conflicts('token'))
    .addOption(
      flag('--only <pipeline...>', 'run just these pipelines; the others count as run elsewhere').argParser(
        commaList,
      ),
    )
    .addOption(flag('--watch', 'reload when the files change, as SIGHUP does'))
    .addOption(
      flag(
        '--once',
        'read what the sources hold now, wait for all that it causes, print the counters and exit',
      ),
    )
    .addOption(flag('--nodes', 'with --once, print the counters of each node too'))
    .addOption(
      flag('--outage-timeout <seconds>', 'with --once, how long to wait for something that is down')
        .argParser(wholeNumber(1))
        .default(DEFAULT_OUTAGE_TIMEOUT_SECONDS),
    );
  withLogging(withAdapterFlags(withOutboxFlags(withHostFlags(command)))).action(run);
}

async function run(paths: string[], flags: RunFlags, command: Command): Promise<void> {
  const stopTracing = await startTracing();
  try {
    await hostUntilDone(paths, flags, command);
  } catch (error) {
    // The command line prints it past the logger.
    if (error instanceof Error) error.message = secrets.mask(error.message);
    throw error;
  } finally {
    await stopTracing?.();
  }
}

async function hostUntilDone(paths: string[], flags: RunFlags, command: Command): Promise<void> {
  const { only, watch = false, once = false } = flags;
  const stopRequested = nextStopSignal();
  const settings = { ...withOutbox(hostSettings(paths, flags), flags), only, watch, once };
  const starting = start(settings, flags, adapterSettings(command, settings));
  // Without a listener, a SIGHUP during the start would end the process.
  process.on('SIGHUP', () => void starting.then((started) => started.get(FileDeployer).reload(), ignore));
  const application = await starting;
  const host = application.get(DataflowHost);
  if (!once) {
    await stopRequested;
    return application.close();
  }

  optimizeOnlyHotCode();
  const endProgress = showProgress(host.pipelines);
  try {
    const hub = application.get(EventHub);
    const done = Promise.all([
      hub.outbox ? undefined : untilConnected(hub),
      host.drained(flags.outageTimeout),
    ]);
    const wasStopped = await Promise.race([done.then(() => false), stopRequested.then(() => true)]);
    if (wasStopped) process.exitCode = ExitCode.Failed;
  } finally {
    endProgress();
    await application.close();
    print(countersTable(host.pipelines, flags.nodes ?? false));
  }
  const setAside = host.pipelines.reduce((sum, { counters }) => sum + counters.runsSetAside, 0);
  if (setAside > 0)
    throw new Error(`${count(setAside, 'failed run')} set aside. See 'dataflow-host errors list'.`);
}

async function start(
  settings: HostSettings,
  flags: RunFlags,
  adapter?: AdapterSettings,
): Promise<INestApplicationContext> {
  for (const url of settings.broker?.urls ?? []) secrets.addFromUrl(url);
  if (settings.once && flags.port === undefined) return createApplication(settings);
  const http = { host: flags.host, port: flags.port ?? DEFAULT_PORT, token: tokenOf(flags) };
  const application = await createHttpApplication(settings, http, adapter);
  application.get(FileDeployer).beforeReload = () => application.get(AccessPolicy).useToken(tokenOf(flags));
  return application;
}

function tokenOf({ token: written, tokenFile }: RunFlags): string | undefined {
  const token = (tokenFile === undefined ? written : readSettingFile(tokenFile))?.trim();
  if (token === undefined) return undefined;
  if (!/^[!-~]+$/.test(token))
    throw new UsageError('The token must be one word of ASCII characters, since it travels in a header');
  secrets.add(token);
  return token;
}

/** The first SIGTERM or SIGINT asks for an orderly stop; a second Ctrl+C ends the process at once. */
function nextStopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (signal: string): void => {
      new Logger('Host').log(`Stopping on ${signal}`);
      resolve();
    };
    process.on('SIGTERM', stop).once('SIGINT', stop);
  });
}
