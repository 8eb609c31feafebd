import { DataError, type NodeScope, outlastOutage, type Run } from '@dataflow-host/pipeline';
import { backOff } from '../../shared/back-off';
import type { RemoteFiles } from './remote-files';
import type { SftpServers } from './sftp-servers';
import { isSftpError, SftpError } from './sftp.error';
import type { ConnectRetry } from './sftp.options';

type Work<T> = (files: RemoteFiles, isRepeat: boolean) => Promise<T>;
export type OnServer = <T>(run: Run, work: Work<T>) => Promise<T>;

const isOutage = (error: unknown): boolean => isSftpError(error, 'SFTP_UNAVAILABLE');

/** Gives a node the way to work on its server. The work is done again from its start after an outage. */
export function onServer(
  servers: SftpServers,
  { serverConfiguration, connectRetry }: { serverConfiguration: string; connectRetry?: ConnectRetry },
  scope: Pick<NodeScope, 'configuration' | 'resolvePath' | 'onClose' | 'node' | 'noteForDotnet'>,
): OnServer {
  scope.noteForDotnet('A .NET adapter accepts any host key unless the configuration has HostKeyFingerprint');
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
    await backOff(run, count, limits.backoffBaseSeconds);
  }
}
