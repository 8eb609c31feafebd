import { ignore } from '@dataflow-host/common';
import type { CommandContext, CommandHandler, ExecuteHandler } from '../contract/transport';
import type { ExecuteReply, ExecuteRequest, IncomingMessage } from '../contract/messages';

/** A command that no queue delivered holds no prefetch, so its waiting concerns nobody. */
export const unqueued: CommandContext = { beginWaiting: () => ignore };

/** A replayed request has no requester left to tell, so a failure must set it aside again. */
export async function replayCommand(handler: CommandHandler, message: IncomingMessage): Promise<void> {
  const reply = await handler(message, unqueued);
  if (!reply.success) throw new Error(reply.errorMessage);
}

export async function replayExecute(handler: ExecuteHandler, request: ExecuteRequest): Promise<void> {
  const replies: ExecuteReply[] = [];
  await handler(request, (reply) => replies.push(reply));
  if (replies[0]?.started === false) throw new Error(replies[0].errorMessage);
}
