import { setTimeout as sleep } from 'node:timers/promises';
import {
  type DataContext,
  DataError,
  type NodeScope,
  Option,
  outlastOutage,
  type Path,
  type Run,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { codecs, notSet, requireAs } from '../../values';
import type { RemoteFiles } from './remote-files';
import type { SftpServers } from './sftp-servers';
import { isSftpError, SftpError } from './sftp.error';

const LONGEST_BACKOFF_SECONDS = 60;

export const SERVER_CONFIGURATION = 'The configuration with the server, the login and the host key.';
export const CONNECT_RETRY = 'Limits the attempts. Without it, the node waits until the server is back.';
export const REMOTE_PATH = 'The file on the server.';
export const REMOTE_PATH_PATH = "Where the document has the file's path. It wins over `remotePath`.";

export class ConnectRetry {
  @Option(types.integer, 'After this many, the node fails.')
  @Min(1)
  @Max(10)
  maxAttempts = 1;

  @Option(types.double, 'The first pause. Each further one is twice as long, up to a minute.')
  @Min(0)
  backoffBaseSeconds = 1;
}

type Work<T> = (files: RemoteFiles, isRepeat: boolean) => Promise<T>;
export type OnServer = <T>(run: Run, work: Work<T>) => Promise<T>;

const isOutage = (error: unknown): boolean => isSftpError(error, 'SFTP_UNAVAILABLE');

/** Gives a node the way to work on its server. The work is done again from its start after an outage. */
export function onServer(
  servers: SftpServers,
  { serverConfiguration, connectRetry }: { serverConfiguration: string; connectRetry?: ConnectRetry },
  scope: Pick<NodeScope, 'configuration' | 'resolvePath' | 'onClose' | 'node'>,
): OnServer {
  const server = servers.named(serverConfiguration, scope);
  return async (run, work) => {
    const files = server.files(run.signal);
    let attempts = 0;
    const attempt = () => work(files, attempts++ > 0);
    try {
      return await (connectRetry
        ? retry(run, attempt, connectRetry)
        : outlastOutage(run, scope.node, attempt, isOutage));
    } catch (error) {
      throw error instanceof SftpError ? new DataError(error.code, error.message) : error;
    }
  };
}

async function retry<T>(run: Run, attempt: () => Promise<T>, limits: ConnectRetry): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (!isOutage(error) || count >= limits.maxAttempts) throw error;
    }
    const seconds = Math.min(limits.backoffBaseSeconds * 2 ** (count - 1), LONGEST_BACKOFF_SECONDS);
    await sleep(seconds * 1000, undefined, { signal: run.signal }).catch(() => run.throwIfStopped());
  }
}

/** The text at `path` if that is set, and otherwise `fixed`. Throws at load if neither option is. */
export function textOption(name: string, fixed?: string, path?: Path): (context: DataContext) => string {
  if (!path && !fixed?.trim()) throw new Error(`Set '${name}' or '${name}Path'`);
  if (!path) return () => fixed!;
  return (context) => {
    const text = requireAs(codecs.String, context, path);
    if (text.trim() === '') throw notSet(path, '');
    // A server would take the text for ended there, or hang up.
    if (text.includes('\0') || text.length > 4096)
      throw new DataError(
        'INVALID_FILE_NAME',
        `The text at '${path.text}' has a NUL or is over 4096 characters long`,
      );
    return text;
  };
}
