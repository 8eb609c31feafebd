import { resolve } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { DataflowLoader, type PipelineDefinition, pipelinesThatAnswer } from '@dataflow-host/dataflow';
import { pipelineKey } from '@dataflow-host/event-hub';
import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import { count, printable } from '../../text/wording';
import { createApplication } from '../application';
import { flag } from '../flag';
import { withLogging } from '../log-flags';
import { print } from '../output';
import { selectPipelines } from '../select-pipelines';
import { type HubFlags, hubSettings, withHubFlags } from '../settings';
import { withFleet } from '../with-fleet';

type Settings = ReturnType<typeof hubSettings>;

export function pauseCommands(program: Command): void {
  const add = (name: string, description: string): Command => {
    const command = program
      .command(name)
      .description(description)
      .argument('<dataflow>', 'a DataFlow or ImportRt file, or a folder')
      .argument('<pipeline>', 'a name or an rtId');
    return withLogging(withHubFlags(command), 'text');
  };
  add('pause', "stop a pipeline's triggers on all replicas, until it is resumed")
    .addOption(flag('--yes', 'do not ask before pausing a pipeline that callers wait for'))
    .action((path: string, name: string, flags: HubFlags) => setPaused(path, name, flags, true));
  add('resume', 'start the triggers of a paused pipeline again').action(
    (path: string, name: string, flags: HubFlags) => setPaused(path, name, flags, false),
  );
}

async function setPaused(
  path: string,
  name: string,
  flags: HubFlags & { yes?: boolean },
  isPaused: boolean,
): Promise<void> {
  const settings = hubSettings(flags);
  const { pipeline } = (await selectPipelines(path, name, settings))[0]!;
  if (isPaused && (await answersCalls(path, pipeline, settings))) await warnOfCallers(pipeline, flags.yes);

  const { address } = pipeline;
  const { answers, unanswered } = await withFleet(settings, async (fleet, hub) => {
    await hub.pauses.write(address, isPaused);
    return fleet.ask([address], 'paused', { address, isPaused });
  });
  const where = settings.broker
    ? `on ${count(answers.length, 'replica')}${isPaused ? ', and stays so through restarts' : ''}`
    : `for the hosts that use the state folder ${resolve(settings.stateDir)}`;
  print(`${printable(pipeline.name)} is ${isPaused ? 'paused' : 'resumed'} ${where}`);
  if (unanswered !== 0)
    new Logger('Host').warn('Not all replicas have answered. The others follow when they can.');
}

/** Who calls whom shows only in compiled pipelines. What does not compile here, for want of a variable, is passed over. */
async function answersCalls(
  path: string,
  { address }: PipelineDefinition,
  settings: Settings,
): Promise<boolean> {
  const { dataflows } = (await createApplication()).get(DataflowLoader).load([path], settings);
  return dataflows
    .flatMap((dataflow) => [...pipelinesThatAnswer(dataflow)])
    .some((other) => pipelineKey(other.address) === pipelineKey(address));
}

async function warnOfCallers({ name }: PipelineDefinition, isConfirmed = false): Promise<void> {
  new Logger('Host').warn(
    `${name} answers calls, and callers do not wait for a paused pipeline: requests get 503, and the runs of pipelines that call it fail at their timeout. Pause its callers first.`,
  );
  if (isConfirmed || !process.stdin.isTTY) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Pause it all the same? [y/N] ').finally(() => terminal.close());
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new Error(`${name} is not paused`);
}
