import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { realpath, stat } from 'node:fs/promises';
import { createServer } from 'node:net';
import { codeOf, pause } from '@dataflow-host/common';
import type { Acquire, Claim } from '../leases/competing-lease';
import { makeFolder } from './durable-file';

const RETRY_MS = 250;
const UNLOCKED: Claim = { release() {} };

/**
 * Claims `name` among the processes that use a state folder, by binding one of Linux's abstract sockets.
 * The kernel frees it when its process ends, so unlike a lock file it never outlives a crash. It does not
 * reach beyond a network namespace.
 */
export function folderLock(folder: string, name: string): Acquire | undefined {
  if (process.platform !== 'linux') return undefined;
  return async (closed, standBy) => {
    for (;;) {
      closed.throwIfAborted();
      try {
        return await bind(await socketName(folder, name));
      } catch (error) {
        // A folder that cannot be made is shared with nobody, and whatever needs it will say so.
        if (codeOf(error) !== 'EADDRINUSE') return UNLOCKED;
      }
      standBy();
      await pause(RETRY_MS, closed);
    }
  };
}

async function socketName(folder: string, name: string): Promise<string> {
  await makeFolder(folder);
  // The containers of a pod may have different folders at one path.
  const { dev, ino } = await stat(folder, { bigint: true });
  const hash = createHash('sha512').update(`${dev} ${ino} ${await realpath(folder)} ${name}`);
  // The whole 108 bytes, since releases of Node.js differ in whether they pad a shorter name.
  return `\0dataflow-host-${hash.digest('hex')}`.slice(0, 108);
}

async function bind(path: string): Promise<Claim> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen({ path, exclusive: true }), 'listening');
  return { release: async () => void (await once(server.close(), 'close')) };
}
