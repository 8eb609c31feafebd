import { eventPolicyOf, UsageError } from '@dataflow-host/dataflow';
import type { Command } from 'commander';
import { withLogging } from '../log-flags';
import { count } from '../../text/wording';
import { print } from '../output';
import { selectPipelines } from '../select-pipelines';
import { type HubFlags, hubSettings, withHubFlags } from '../settings';
import { withHub } from '../with-hub';

export function retireCommand(program: Command): void {
  const command = program
    .command('retire')
    .description('take a pipeline off this kind of host: pass its backlog on and remove its empty queues')
    .argument('<dataflow>', 'a DataFlow or ImportRt file, or a folder')
    .argument('<pipeline>', 'a name or an rtId');
  withLogging(withHubFlags(command), 'text').action(retire);
}

async function retire(path: string, name: string, flags: HubFlags): Promise<void> {
  const settings = hubSettings(flags);
  if (!settings.broker) throw new UsageError("retire works on a broker's queues: set --broker");
  const [selected] = await selectPipelines(path, name, settings);
  const { passedOn, deleted, kept } = await withHub(settings, (hub) =>
    hub.transport.retire(selected!.pipeline.address, eventPolicyOf(selected!.pipeline)),
  );
  print(`Passed on ${count(passedOn, 'event')}`);
  for (const queue of deleted) print(`Deleted ${queue}`);
  for (const { queue, reason } of kept) print(`Kept ${queue}: ${reason}`);
}
