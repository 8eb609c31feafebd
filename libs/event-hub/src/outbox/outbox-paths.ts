import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const outboxFolder = (stateDir: string): string => join(stateDir, 'outbox');

/** A format that older releases cannot read gets another name. */
export const messagesFile = (folder: string): string => join(folder, 'messages.v1.mdb');

/** Whether a host has left an outbox in this state folder that may hold messages. */
export const hasOutbox = (stateDir: string): boolean => existsSync(messagesFile(outboxFolder(stateDir)));
