import { randomUUID } from 'node:crypto';
import {
  HandBackError,
  LONGEST_TIMER_MS,
  messageOf,
  NOBODY_LISTENING,
  RequestTimeoutError,
  TooLargeError,
} from '@dataflow-host/common';
import type { CommandHandler } from '../contract/transport';
import type { CommandReply, IncomingMessage, PipelineMessage } from '../contract/messages';
import { unqueued } from './replays';
import type { Receivers } from './receivers';

export function checkSize(value: string | null, limit: number, envelopeBytes = 0): void {
  // A UTF-16 unit takes at most three bytes, so most texts need no count.
  if (value === null || value.length * 3 + envelopeBytes <= limit) return;
  const bytes = Buffer.byteLength(value) + envelopeBytes;
  if (bytes > limit) throw new TooLargeError(bytes, limit);
}

export function withId(message: PipelineMessage, messageId: string = randomUUID()): IncomingMessage {
  if (message.document !== undefined)
    return Object.defineProperties(
      { messageId },
      Object.getOwnPropertyDescriptors(message),
    ) as IncomingMessage;
  // With the spread first, V8 copies the object and then rebuilds it for the new member.
  return { messageId, ...message };
}

/** Waits for a handler and then for its first reply, both within the timeout. */
export function requestLocally<Handler, Reply>(
  receivers: Receivers<Handler>,
  key: string,
  timeoutMs: number,
  ask: (handler: Handler, reply: (reply: Reply) => void) => Promise<void>,
): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const search = receivers.newest(key) ? undefined : new AbortController();
    let heard = false;
    const timer = setTimeout(
      () => {
        reject(new RequestTimeoutError(timeoutMs, heard ? undefined : NOBODY_LISTENING));
        search?.abort();
      },
      Math.min(timeoutMs, LONGEST_TIMER_MS),
    );
    const reply = (answer: Reply) => {
      clearTimeout(timer);
      resolve(answer);
    };
    const work = (handler: Handler) => {
      heard = true;
      return ask(handler, reply);
    };
    receivers.run(key, work, search?.signal).catch((error: Error) => {
      clearTimeout(timer);
      reject(error);
    });
  });
}

/** A command within the process, with the outcomes that it would have through a broker. */
export function commandLocally(
  commands: Receivers<CommandHandler>,
  key: string,
  message: PipelineMessage,
  limits: { timeoutMs: number; maxMessageBytes: number },
  setAside: (message: IncomingMessage, error: unknown) => Promise<void>,
): Promise<CommandReply> {
  checkSize(message.value, limits.maxMessageBytes);
  return requestLocally(commands, key, limits.timeoutMs, async (handler, reply) => {
    const incoming = withId(message);
    try {
      reply(withinLimit(await handler(incoming, unqueued), limits.maxMessageBytes));
    } catch (error) {
      if (error instanceof HandBackError) throw error;
      await setAside(incoming, error);
      reply({ success: false, errorMessage: messageOf(error) });
    }
  });
}

export function oversizedResult(error: unknown): CommandReply {
  return { success: false, errorMessage: `The result cannot be sent. ${messageOf(error)}` };
}

function withinLimit(reply: CommandReply, limit: number): CommandReply {
  try {
    if (reply.success) checkSize(reply.result, limit);
    return reply;
  } catch (error) {
    return oversizedResult(error);
  }
}
