import { UsageError } from '@dataflow-host/dataflow';
import { pipelineKey } from '@dataflow-host/event-hub';
import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import { count, printable } from '../../text/wording';
import { flag } from '../flag';
import { withLogging } from '../log-flags';
import { formatTable, print } from '../output';
import { selectPipelines } from '../select-pipelines';
import { type HubFlags, hubSettings, withHubFlags } from '../settings';
import { withFleet } from '../with-fleet';

export function searchCommand(program: Command): void {
  const command = program
    .command('search')
    .description('show the recent runs of one business key or trace, in all pipelines and replicas')
    .argument('<dataflow>', 'a DataFlow or ImportRt file, or a folder')
    .argument('<key>', 'a business key or a trace id')
    .addOption(flag('--json', 'print one JSON object per run'));
  withLogging(withHubFlags(command), 'text').action(search);
}

async function search(path: string, query: string, flags: HubFlags & { json?: boolean }): Promise<void> {
  const settings = hubSettings(flags);
  if (!settings.broker)
    throw new UsageError(
      "search asks the replicas over their broker: set --broker, or use the host's console",
    );
  const selected = await selectPipelines(path, undefined, settings);
  const dataflows = [...new Set(selected.map(({ dataflow }) => dataflow))];
  const found = await withFleet(settings, (fleet) => fleet.search(dataflows, query));
  if (found.answered.length === 0) throw new Error('No replica of this DataFlow has answered');

  const names = new Map([
    ...selected.map(({ pipeline }) => [pipelineKey(pipeline.address), pipeline.name] as const),
    ...found.answered.map(({ id, name }) => [id, name] as const),
  ]);
  const nameOf = (id: string): string => names.get(id) ?? id;
  const runs = found.runs.map((run) => ({
    ...run,
    pipeline: nameOf(run.pipeline),
    replica: nameOf(run.replica),
  }));
  const rows = runs.map(({ startedAt, pipeline, replica, outcome, durationMs, error = '' }) =>
    [startedAt, pipeline, replica, outcome, `${durationMs.toFixed(1)} ms`, error].map(printable),
  );
  if (flags.json) for (const run of runs) print(JSON.stringify(run));
  else if (runs.length === 0) print('No recent run has that business key or trace id');
  else print(formatTable(['Started', 'Pipeline', 'Replica', 'Outcome', 'Took', 'Error'], rows));

  const omitted = found.omitted > 0 ? ` ${count(found.omitted, 'older run')} left out.` : '';
  new Logger('Host').log(
    `Asked ${count(found.answered.length, 'replica')}. Their history is complete since ${found.since}.${omitted}`,
  );
}
