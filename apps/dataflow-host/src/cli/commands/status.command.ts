import { type PipelineDefinition, StatisticsCache } from '@dataflow-host/dataflow';
import { pipelineKey } from '@dataflow-host/event-hub';
import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import { count } from '../../text/wording';
import { flag } from '../flag';
import { withLogging } from '../log-flags';
import { print } from '../output';
import { selectPipelines } from '../select-pipelines';
import { type HubFlags, hubSettings, withHubFlags } from '../settings';
import { pipelineLine, statusText } from '../status-report';
import { withFleet } from '../with-fleet';

const STATISTICS_MS = 20_000;

export function statusCommand(program: Command): void {
  const command = program
    .command('status')
    .description('show all replicas that run a DataFlow: their states, their counts and what waits')
    .argument('<dataflow>', 'a DataFlow or ImportRt file, or a folder')
    .addOption(flag('--json', 'print one JSON object, with the share of each replica'));
  withLogging(withHubFlags(command), 'text').action(status);
}

async function status(path: string, flags: HubFlags & { json?: boolean }): Promise<void> {
  const settings = hubSettings(flags);
  const selected = await selectPipelines(path, undefined, settings);
  const definitions = selected.map(({ pipeline }) => pipeline);
  const [fleet, statistics, paused] = await withFleet(settings, (view, hub) =>
    Promise.all([
      view.status([...new Set(selected.map(({ dataflow }) => dataflow))]),
      new StatisticsCache(hub.transport).read(definitions, STATISTICS_MS),
      hub.pauses.read(definitions.map(({ address }) => address)),
    ]),
  );

  const unreportedState = ({ address, placement }: PipelineDefinition) => {
    if (placement === 'disabled') return placement;
    if (paused.has(address)) return 'paused';
    // A consumer that does not answer is a .NET adapter, an earlier release or a silent replica.
    if (statistics.get(pipelineKey(address))?.consumers) return 'elsewhere';
    return settings.broker ? 'stopped' : 'unknown';
  };
  const pipelines = selected.map((entry) =>
    pipelineLine(
      entry,
      fleet,
      statistics.get(pipelineKey(entry.pipeline.address)),
      unreportedState(entry.pipeline),
    ),
  );
  const report = { replicas: fleet.replicas, pipelines, problems: fleet.problems };
  print(flags.json ? JSON.stringify(report) : statusText(report));

  const logger = new Logger('Host');
  const unnamed = (fleet.unanswered ?? 0) - fleet.replicas.filter(({ state }) => state === 'silent').length;
  if (!settings.broker)
    logger.warn(
      "Without --broker no host can be asked, so this shows only the state folder. The host's console has its counts.",
    );
  else if (fleet.unanswered === undefined)
    logger.warn('The replicas could not be asked: the broker does not pass messages on');
  else if (unnamed > 0) logger.warn(`${count(unnamed, 'replica')} of this tenant did not answer`);
  else if (fleet.replicas.length === 0) logger.warn('No replica runs this DataFlow');
}
