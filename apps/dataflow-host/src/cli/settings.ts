import { DEFAULT_SETTINGS as DEFAULTS, type HostSettings, NAME_PART } from '@dataflow-host/dataflow';
import type { Command } from 'commander';
import { adapterVariable, type BrokerFlags, brokerOptions } from './broker-settings';
import { flag, httpUrl, matching, wholeNumber } from './flag';
import { type RepositoryFlags, repositorySettings, withRepositoryFlags } from './repository-flags';

export interface LoadFlags {
  tenant: string;
  adapter?: string;
}

export interface HubFlags extends LoadFlags, BrokerFlags {
  stateDir: string;
  events: HostSettings['events'];
  maxMessageBytes: number;
}

export interface LimitFlags {
  maxDepth: number;
  runTimeout: number;
}

export interface HostFlags extends HubFlags, LimitFlags, RepositoryFlags {
  concurrency: number;
  maxHops: number;
  authority?: string;
  shutdownTimeout: number;
}

const namePart = matching(NAME_PART, 'up to 64 letters, digits and _ - . :');
const LONGEST_TIMER_SECONDS = 2_000_000;

export function withTenantFlag(command: Command): Command {
  return command.addOption(
    flag('--tenant <id>', 'the tenant of an adapter, and of files that name none')
      .argParser(namePart)
      .default(adapterVariable('DEDICATEDTENANTID') ?? adapterVariable('TENANTID') ?? DEFAULTS.tenantId),
  );
}

/** For commands that read DataFlows. */
export function withLoadFlags(command: Command): Command {
  return withTenantFlag(command).addOption(
    flag(
      '--adapter <rtId>',
      "the adapter to be; of an ImportRt file's pipelines, take those that it executes",
    )
      .argParser(matching(/^[\da-f]{24}$/i, '24 hex digits'))
      .default(adapterVariable('ADAPTERRTID')),
  );
}

/** For commands that reach the broker or the state folder. */
export function withHubFlags(command: Command): Command {
  return withLoadFlags(command)
    .addOption(
      flag(
        '--broker <url>',
        'amqp:// or amqps:// URL; several with commas between. Without it, pipelines talk in-process',
        'DATAFLOW_BROKER_URL',
      ),
    )
    .addOption(flag('--broker-url-file <file>', 'a file that holds the broker URL'))
    .addOption(flag('--broker-username-file <file>', 'a file that holds the broker user name'))
    .addOption(flag('--broker-password-file <file>', 'a file that holds the broker password'))
    .addOption(flag('--broker-ca-file <file>', 'PEM certificate of a private authority, for amqps'))
    .addOption(flag('--broker-cert-file <file>', 'PEM client certificate, for a broker that asks for one'))
    .addOption(flag('--broker-key-file <file>', 'PEM key of the client certificate'))
    .addOption(
      flag('--instance-prefix <prefix>', "OctoMesh's prefix of all broker names")
        .argParser(namePart)
        .default(adapterVariable('INSTANCEPREFIX') ?? 'default'),
    )
    .addOption(
      flag('--events <style>', 'how events reach pipelines that do not say')
        .choices(['auto', 'topic', 'queue'])
        .default(DEFAULTS.events),
    )
    .addOption(
      flag('--state-dir <folder>', 'where state and set-aside messages are kept without a broker').default(
        DEFAULTS.stateDir,
      ),
    )
    .addOption(
      flag('--max-message-bytes <n>', 'the largest message')
        .argParser(wholeNumber(1024))
        .default(DEFAULTS.maxMessageBytes),
    );
}

/** For commands that run nodes. */
export function withLimitFlags(command: Command): Command {
  return withRunTimeoutFlag(
    command.addOption(
      flag('--max-depth <n>', 'the deepest nesting of a JSON input')
        .argParser(wholeNumber(1, 1000))
        .default(DEFAULTS.maxDepth),
    ),
  );
}

export function withRunTimeoutFlag(command: Command): Command {
  return command.addOption(
    flag('--run-timeout <seconds>', 'the longest that one run may take')
      .argParser(wholeNumber(1, LONGEST_TIMER_SECONDS))
      .default(DEFAULTS.runTimeoutSeconds),
  );
}

/** For commands that host pipelines. */
export function withHostFlags(command: Command): Command {
  return withRepositoryFlags(withLimitFlags(withHubFlags(command)))
    .addOption(
      flag('--concurrency <n>', 'runs at once, for pipelines that do not say')
        .argParser(wholeNumber(1, 10_000))
        .default(DEFAULTS.concurrency),
    )
    .addOption(
      flag('--max-hops <n>', 'the longest chain of pipeline to pipeline')
        .argParser(wholeNumber(1))
        .default(DEFAULTS.maxHops),
    )
    .addOption(
      flag('--authority <url>', "OctoMesh's identity service, whose tokens FromHttpRequest@2 takes")
        .argParser(httpUrl)
        .default(adapterVariable('AUTHORITYURL')),
    )
    .addOption(
      flag('--shutdown-timeout <seconds>', 'how long a shutdown waits for runs')
        .argParser(wholeNumber(0, LONGEST_TIMER_SECONDS))
        .default(DEFAULTS.shutdownTimeoutSeconds),
    );
}

export function loadSettings({ tenant, adapter }: LoadFlags) {
  return { environment: process.env, tenantId: tenant, adapterRtId: adapter };
}

export function hubSettings(flags: HubFlags) {
  const { stateDir, events, maxMessageBytes } = flags;
  return { ...loadSettings(flags), broker: brokerOptions(flags), stateDir, events, maxMessageBytes };
}

export function hostSettings(paths: readonly string[], flags: HostFlags): HostSettings {
  const { concurrency, maxDepth, maxHops, runTimeout, shutdownTimeout } = flags;
  return {
    ...DEFAULTS,
    ...hubSettings(flags),
    paths,
    concurrency,
    maxDepth,
    maxHops,
    repository: repositorySettings(flags),
    authorityUrl: flags.authority,
    runTimeoutSeconds: runTimeout,
    shutdownTimeoutSeconds: shutdownTimeout,
  };
}
