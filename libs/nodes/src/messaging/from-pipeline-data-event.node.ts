import { codeOf, HandBackError, messageOf } from '@dataflow-host/common';
import {
  EVENT_TRIGGER,
  type Source,
  sourceOf,
  type Trigger,
  type TriggerHost,
} from '@dataflow-host/dataflow';
import {
  type CommandContext,
  type CommandReply,
  type EventDelivery,
  type IncomingMessage,
} from '@dataflow-host/event-hub';
import {
  EffectWatcher,
  isTransient,
  type Json,
  NodeOptions,
  PipelineNode,
  stringifyJson,
} from '@dataflow-host/pipeline';

@PipelineNode({
  type: EVENT_TRIGGER,
  kind: 'trigger',
  summary:
    'Runs the pipeline for each event and each command from `ToPipelineDataEvent@1`. A command is answered with the final document.',
  options: NodeOptions,
})
export class FromPipelineDataEventNode implements Trigger<NodeOptions> {
  compile(): Source {
    return (host) => {
      const { inbox } = host;
      const events = inbox.onEvent((message, delivery) => handleEvent(host, message, delivery), host);
      const commands = inbox.onCommand((message, command) => handleCommand(host, message, command), host);
      // A broker keeps events for later. Without one, their senders wait until they are handled.
      const windDown = async (): Promise<void> => (inbox.confirmsWhenHandled ? undefined : events.close());
      return Object.assign(sourceOf([events, commands]), { windDown });
    };
  }
}

async function handleEvent(
  host: TriggerHost,
  message: IncomingMessage,
  delivery: EventDelivery,
): Promise<void> {
  const { isReplay } = message;
  await host.run({
    input: (message.document as Json | undefined) ?? { text: message.value },
    onFailure: 'source',
    message,
    delivery,
    isReplay,
    signal: delivery.signal,
  });
}

async function handleCommand(
  host: TriggerHost,
  message: IncomingMessage,
  command: CommandContext,
): Promise<CommandReply> {
  const effects = new EffectWatcher();
  try {
    const result =
      (await host.run({
        input: { text: message.value },
        onFailure: 'caller',
        message,
        command,
        effects,
        isReplay: message.isReplay,
      })) ?? null;
    return { success: true, result: result === null ? null : stringifyJson(result) };
  } catch (error) {
    if (error instanceof HandBackError) throw error;
    return {
      success: false,
      errorMessage: messageOf(error),
      errorCode: codeOf(error) as string | undefined,
      isFinal: !isTransient(error),
      hasDoneNothing: !effects.hasActed,
    };
  }
}
