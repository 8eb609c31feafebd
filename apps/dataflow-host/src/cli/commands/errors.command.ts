import { existsSync } from 'node:fs';
import { type EventHub, pipelinesInStateFolder, type SetAsideSelection } from '@dataflow-host/event-hub';
import { type PipelineDefinition, secrets, UsageError } from '@dataflow-host/dataflow';
import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import { withLogging } from '../log-flags';
import { commaList, flag, wholeNumber } from '../flag';
import { count, printable } from '../../text/wording';
import { print, printInTurn, StreamedTable } from '../output';
import { selectPipelines } from '../select-pipelines';
import { type HubFlags, hubSettings, withHubFlags } from '../settings';
import { withHub } from '../with-hub';

interface ErrorsFlags extends HubFlags {
  filter?: string;
  id?: string[];
  limit?: number;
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
      .addOption(flag('--limit <n>', 'at most this many messages').argParser(wholeNumber(1)))
      .addOption(flag('--json', 'print one JSON object per message, with its content'));
    if (action !== 'list') command.addOption(flag('--dry-run', 'only show which messages that would be'));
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
  await withHub(settings, async (hub) => {
    const { done } = ACTIONS[action];
    if (action === 'list' || flags.dryRun) {
      const listed = await list(hub, pipelines, flags);
      if (flags.dryRun && !flags.json) print(`${count(listed, 'message')} would be ${done}`);
      return;
    }
    let total = 0;
    for (const { address } of pipelines) {
      if (total !== flags.limit) total += await hub.setAside[action](address, selection(flags, total));
    }
    print(flags.json ? JSON.stringify({ [done]: total }) : `${count(total, 'message')} ${done}`);
    if (total === 0 && flags.id)
      throw new Error("No such message is set aside. --id takes whole ids, as 'errors list' shows them.");
    if (total > 0 && action === 'replay')
      new Logger('Host').log('They run as soon as a host runs their pipelines.');
  });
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
  let listed = 0;
  for (const { address, name } of pipelines) {
    if (listed === flags.limit) break;
    for await (const message of hub.setAside.list(address, selection(flags, listed))) {
      const { id, kind, time = '' } = message;
      const reason = secrets.mask(message.reason);
      listed++;
      if (flags.json)
        await printInTurn(
          JSON.stringify({ pipeline: name, ...message, reason, value: secrets.mask(message.value) }),
        );
      else await table.add([name, id, kind, time, reason.slice(0, LONGEST_REASON)].map(printable));
    }
  }
  await table.flush();
  if (listed === 0 && !flags.json)
    print(flags.filter || flags.id ? 'No message matches' : 'No message is set aside');
  return listed;
}

function selection({ filter, id, limit }: ErrorsFlags, taken: number): SetAsideSelection {
  const holdsFilter = (text: string): boolean => text.toLowerCase().includes(filter!.toLowerCase());
  return {
    matches: (message) =>
      (!id || id.includes(message.id)) &&
      (!filter || holdsFilter(message.reason) || holdsFilter(message.value)),
    limit: limit && limit - taken,
  };
}
