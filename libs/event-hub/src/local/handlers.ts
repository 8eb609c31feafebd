import type { CommandContext, ReplayedDocument } from '../event-hub';
import type { CommandReply, ExecuteReply, ExecuteRequest, IncomingMessage } from '../messages';

export type EventHandler = (message: IncomingMessage) => Promise<void>;
export type CommandHandler = (message: IncomingMessage, context: CommandContext) => Promise<CommandReply>;
export type ExecuteHandler = (request: ExecuteRequest, reply: (reply: ExecuteReply) => void) => Promise<void>;
export type ReplayHandler = (document: ReplayedDocument) => Promise<void>;

export const nothing = (): void => undefined;

/** A command that no queue delivered holds no prefetch, so its waiting concerns nobody. */
export const unqueued: CommandContext = { beginWaiting: () => nothing };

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
