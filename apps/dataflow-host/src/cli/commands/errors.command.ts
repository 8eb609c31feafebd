import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type EventHub, pipelinesInStateFolder } from '@dataflow-host/event-hub';
import {
  DEFAULT_SETTINGS,
  type PipelineDefinition,
  replayInputOf,
  secrets,
  UsageError,
} from '@dataflow-host/dataflow';
import { stringifyJson } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import { withLogging } from '../log-flags';
import { commaList, flag, wholeNumber } from '../flag';
import { pastTime } from '../past-time';
import { matcherOf } from '../../set-aside-filter';
import { readInput } from '../../text/read-text';
import { count, printable } from '../../text/wording';
import { print, printInTurn, StreamedTable } from '../output';
import { selectPipelines } from '../select-pipelines';
import { type HubFlags, hubSettings, withHubFlags } from '../settings';
import { withHub } from '../with-hub';

interface ErrorsFlags extends HubFlags {
  filter?: string;
  id?: string[];
  since?: string;
  offset?: number;
  limit?: number;
  input?: string;
  json?: boolean;
  dryRun?: boolean;
}

const ACTIONS = {
  list: { description: 'show the messages that were set aside', done: '' },
  replay: { description: 'hand them back to their pipelines', done: 'replayed' },
  purge: { description: 'delete them', done: 'purged' },
} as const;
type Action = keyof typeof ACTIONS;

type Named = Pick<PipelineDefinition, 'name' | 'address'>;
type Settings = ReturnType<typeof hubSettings>;

const LONGEST_REASON = 200;

export function errorsCommand(program: Command): void {
  const errors = program.command('errors').description('list, replay or purge messages that were set aside');
  for (const action of Object.keys(ACTIONS) as Action[]) {
    const command = errors
      .command(action)
      .description(ACTIONS[action].description)
      .argument(
        '[dataflow]',
        'a DataFlow or ImportRt file, or a folder; the default is all in the state folder, or with a broker the current folder',
      )
      .argument('[pipeline]', 'a name or an rtId; the default is all')
      .addOption(
        flag('--filter <text>', 'only messages whose reason or content holds this text, in any letter case'),
      )
      .addOption(flag('--id <id...>', 'only these messages').argParser(commaList))
      .addOption(
        flag('--since <time>', 'only messages from this time on, such as 2h or 2025-03-01T08:00Z').argParser(
          pastTime,
        ),
      )
      .addOption(
        flag('--offset <n>', 'pass over this many matching messages first').argParser(wholeNumber(0)),
      )
      .addOption(flag('--limit <n>', 'at most this many messages').argParser(wholeNumber(1)))
      .addOption(flag('--json', 'print one JSON object per message, with its whole content'));
    if (action !== 'list') command.addOption(flag('--dry-run', 'only show which messages that would be'));
    if (action === 'replay')
      command.addOption(
        flag(
          '--input <file>',
          'mended JSON, or - for standard input, to replay in place of the one message that --id names',
        ),
      );
    withLogging(withHubFlags(command), 'text').action(
      (path: string | undefined, name: string | undefined, flags: ErrorsFlags) =>
        act(action, path, name, flags),
    );
  }
}

async function act(
  action: Action,
  path: string | undefined,
  name: string | undefined,
  flags: ErrorsFlags,
): Promise<void> {
  const settings = hubSettings(flags);
  const pipelines =
    path === undefined && !settings.broker
      ? await allInStateFolder(settings)
      : await defined(path ?? '.', name, settings);
  const mended = await mendedInput(flags);
  await withHub(settings, async (hub) => {
    const { done } = ACTIONS[action];
    if (action === 'list' || flags.dryRun) {
      const listed = await list(hub, pipelines, flags);
      if (flags.dryRun && !flags.json) print(`${count(listed, 'message')} would be ${done}`);
      return new Logger('Host').log(whereItLooked(pipelines, settings));
    }
    const matches = matcherFor(flags);
    let total = 0;
    for (const { address } of pipelines) {
      if (total === (mended ? 1 : flags.limit)) break;
      total += mended
        ? Number(await hub.setAside.replayMended(address, flags.id![0]!, mended))
        : await hub.setAside[action](address, { matches, limit: flags.limit && flags.limit - total });
    }
    print(flags.json ? JSON.stringify({ [done]: total }) : `${count(total, 'message')} ${done}`);
    if (total === 0) new Logger('Host').log(whereItLooked(pipelines, settings));
    if (total === 0 && flags.id)
      throw new Error("No such message is set aside. --id takes whole ids, as 'errors list' shows them.");
    if (total > 0 && action === 'replay')
      new Logger('Host').log('They run as soon as a host runs their pipelines.');
  });
}

async function mendedInput({ input, id }: ErrorsFlags): Promise<string | undefined> {
  if (input === undefined) return undefined;
  if (id?.length !== 1) throw new UsageError('--input takes the place of one message. Name that with --id.');
  return stringifyJson(await readInput(input, DEFAULT_SETTINGS.maxDepth));
}

/** To look in the wrong place is the usual reason for finding nothing. */
function whereItLooked(pipelines: readonly Named[], { broker, stateDir }: Settings): string {
  if (!broker)
    return `Looked in the state folder ${resolve(stateDir)}. For a host on a broker, set --broker.`;
  const { host, pathname } = new URL(broker.urls[0]!);
  const tenants = [...new Set(pipelines.map(({ address }) => address.tenantId))].join(', ');
  return `Looked on the broker ${host}${pathname}, at ${count(pipelines.length, 'pipeline')} of the tenant ${tenants} with the instance prefix ${broker.instancePrefix}.`;
}

async function defined(path: string, name: string | undefined, settings: Settings): Promise<Named[]> {
  if (!existsSync(path))
    throw new UsageError(
      `There is no file or folder ${path}. A pipeline's name comes second, after its DataFlow.`,
    );
  return (await selectPipelines(path, name, settings)).map(({ pipeline }) => pipeline);
}

/** DataFlows in the current folder only lend their names, so it does not matter whether they load. */
async function allInStateFolder(settings: Settings): Promise<Named[]> {
  const addresses = await pipelinesInStateFolder(settings.stateDir);
  const known = addresses.length > 0 ? await defined('.', undefined, settings).catch(() => []) : [];
  const names = new Map(known.map(({ address, name }) => [address.pipelineRtId.toLowerCase(), name]));
  return addresses.map((address) => ({
    address,
    name: names.get(address.pipelineRtId) ?? address.pipelineRtId,
  }));
}

async function list(hub: EventHub, pipelines: readonly Named[], flags: ErrorsFlags): Promise<number> {
  const table = new StreamedTable(['Pipeline', 'Id', 'Kind', 'Time', 'Reason']);
  const matches = matcherFor(flags);
  let listed = 0;
  for (const { address, name } of pipelines) {
    if (listed === flags.limit) break;
    for await (const message of hub.setAside.list(address, {
      matches,
      limit: flags.limit && flags.limit - listed,
    })) {
      const { id, kind, time = '' } = message;
      const reason = secrets.mask(message.reason);
      listed++;
      if (flags.json)
        await printInTurn(
          JSON.stringify({
            pipeline: name,
            ...message,
            reason,
            value: secrets.mask(message.value),
            input: kind === 'records' ? secrets.mask(replayInputOf(message)) : undefined,
          }),
        );
      else
        await table.add(
          [
            name,
            id,
            kind,
            time,
            (message.attempts ? `After ${message.attempts} attempts: ` : '') +
              reason.slice(0, LONGEST_REASON),
          ].map(printable),
        );
    }
  }
  await table.flush();
  if (listed === 0 && !flags.json)
    print(
      flags.filter || flags.id || flags.since || flags.offset
        ? 'No message matches'
        : 'No message is set aside',
    );
  return listed;
}

/** `--offset` counts across all pipelines, so a command needs one matcher for them all. */
function matcherFor({ id: ids, filter, since, offset = 0 }: ErrorsFlags): ReturnType<typeof matcherOf> {
  const matches = matcherOf({ ids, filter, since });
  return (message) => matches(message) && offset-- <= 0;
}
