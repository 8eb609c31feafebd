import { RequestTimeoutError } from '@dataflow-host/common';
import {
  DataflowHost,
  EVENT_TRIGGER,
  EXECUTE_TRIGGER,
  type HostSettings,
  listens,
  type PipelineDefinition,
  secrets,
  secretsOfDataflow,
  SecretTracker,
  UsageError,
} from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { parseJson, stringifyJson } from '@dataflow-host/pipeline';
import type { Command } from 'commander';
import { withLogging } from '../log-flags';
import { outsideMessage } from '../../outside-message';
import { createApplication } from '../application';
import { flag, wholeNumber } from '../flag';
import { print } from '../output';
import { readInput } from '../../text/read-text';
import { selectPipelines } from '../select-pipelines';
import { type HostFlags, hostSettings, withHostFlags } from '../settings';
import { withHub } from '../with-hub';

interface CallFlags extends HostFlags {
  input?: string;
  wait: boolean;
  execute?: boolean;
  dryRun?: boolean;
  timeout: number;
}

export function callCommand(program: Command): void {
  const command = program
    .command('call')
    .description(
      'send a command to a pipeline and print its result; without a broker, the DataFlow runs just for this call',
    )
    .argument('<dataflow>', 'a DataFlow or ImportRt file, or a folder')
    .argument('<pipeline>', 'a name or an rtId')
    .addOption(flag('--input <file>', 'the JSON to send, or - for standard input; the default is {}'))
    .addOption(flag('--no-wait', 'send an event instead'))
    .addOption(
      flag(
        '--execute',
        `send an execute command instead; the default for a pipeline with only ${EXECUTE_TRIGGER}`,
      ),
    )
    .addOption(flag('--dry-run', 'send an execute command that asks for no side effects'))
    .addOption(flag('--timeout <seconds>', 'how long to wait').argParser(wholeNumber(1, 86_400)).default(30));
  withLogging(withHostFlags(command), 'text').action(call);
}

async function call(path: string, name: string, flags: CallFlags): Promise<void> {
  const settings = hostSettings([path], flags);
  const { dataflow, pipeline } = (await selectPipelines(path, name, settings))[0]!;
  const send = chooseSend(pipeline, flags);
  const value = stringifyJson(await readInput(flags.input, flags.maxDepth));
  const deliver = (hub: EventHub): Promise<void> =>
    send(hub, pipeline, value, flags, secretsOfDataflow(dataflow)).catch((error) => {
      secrets.maskError(error);
      if (!(error instanceof RequestTimeoutError)) throw error;
      throw new Error(
        `Timeout calling pipeline ${pipeline.name} (${pipeline.address.pipelineRtId}). ${error.message}`,
      );
    });
  await (settings.broker ? withHub(settings, deliver) : withOwnHost(settings, pipeline, deliver));
}

function chooseSend(pipeline: PipelineDefinition, flags: CallFlags): typeof sendCommand {
  const { name, triggerTypes, events } = pipeline;
  if (flags.execute || flags.dryRun || !listens(pipeline)) {
    if (triggerTypes?.includes(EXECUTE_TRIGGER) ?? true) return sendExecute;
    throw new UsageError(
      `${name} has no ${listens(pipeline) ? '' : `${EVENT_TRIGGER} or `}${EXECUTE_TRIGGER} trigger`,
    );
  }
  if (!flags.wait && events === 'none') throw new UsageError(`${name} takes no events ('events: none')`);
  return flags.wait ? sendCommand : sendEvent;
}

async function withOwnHost(
  settings: HostSettings,
  { name, address }: PipelineDefinition,
  use: (hub: EventHub) => Promise<void>,
): Promise<void> {
  const application = await createApplication({
    ...settings,
    triggerTypes: [EVENT_TRIGGER, EXECUTE_TRIGGER],
  });
  const host = application.get(DataflowHost);
  try {
    if (!host.pipelines.some(({ definition }) => definition.address.pipelineRtId === address.pipelineRtId)) {
      throw new UsageError(`${name} does not run here, so calling it needs a broker: set --broker`);
    }
    await use(application.get(EventHub));
    await host.drained();
  } finally {
    await application.close();
  }
  if (host.pipelines.some(({ counters }) => counters.runsSetAside > 0)) {
    throw new Error("A run failed and was set aside. See 'dataflow-host errors list'.");
  }
}

async function sendCommand(
  hub: EventHub,
  { address }: PipelineDefinition,
  value: string,
  flags: CallFlags,
  known: ReadonlySet<string>,
): Promise<void> {
  const reply = await hub.transport.sendCommand(address, outsideMessage(value), flags.timeout * 1000);
  if (!reply.success) throw new Error(`Target pipeline failed: ${reply.errorMessage}`);
  print(stringifyJson(SecretTracker.hideInReply(parseJson(reply.result ?? 'null', Infinity), known)));
}

function sendEvent(
  hub: EventHub,
  { address, events }: PipelineDefinition,
  value: string,
  flags: CallFlags,
): Promise<void> {
  const style = events === undefined || events === 'none' ? flags.events : events;
  return hub.transport.sendEvent(address, outsideMessage(value), {
    style,
    signal: AbortSignal.timeout(flags.timeout * 1000),
  });
}

async function sendExecute(
  hub: EventHub,
  { address }: PipelineDefinition,
  input: string,
  flags: CallFlags,
): Promise<void> {
  const reply = await hub.transport.sendExecute(
    address,
    { input, isDryRun: flags.dryRun ?? false },
    flags.timeout * 1000,
  );
  if (!reply.started) throw new Error(`The pipeline did not start: ${reply.errorMessage}`);
  print(JSON.stringify(reply));
}
