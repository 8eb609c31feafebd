import { backOffMs, pause } from '@dataflow-host/common';
import { DataError, type NodeScope, type Run } from '@dataflow-host/pipeline';
import { RemoteFiles } from './remote-files';
import type { SftpConnector } from './sftp.connector';
import { isSftpError, SftpError } from './sftp.error';
import type { ConnectRetry } from './sftp.options';

const LONGEST_PAUSE_MS = 60_000;

type Work<T> = (files: RemoteFiles, isRepeat: boolean) => Promise<T>;
export type OnServer = <T>(run: Run, work: Work<T>) => Promise<T>;

/** Gives a node the way to work on its server. The work is done again from its start after an outage. */
export function onServer(
  connector: SftpConnector,
  { serverConfiguration, connectRetry }: { serverConfiguration: string; connectRetry?: ConnectRetry },
  scope: Pick<NodeScope, 'configuration' | 'resolvePath' | 'onClose' | 'node' | 'noteForDotnet'>,
): OnServer {
  scope.noteForDotnet('A .NET adapter accepts any host key unless the configuration has HostKeyFingerprint');
  const server = connector.named(serverConfiguration, scope);
  return async (run, work) => {
    const files = new RemoteFiles(server, run.signal);
    let attempts = 0;
    const attempt = () => work(files, attempts++ > 0);
    try {
      return await (connectRetry ? retry(run, attempt, connectRetry) : server.use(run, attempt));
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
      if (!isSftpError(error, 'SFTP_UNAVAILABLE') || count >= limits.maxAttempts) throw error;
    }
    await pause(backOffMs(count, limits.backoffBaseSeconds * 1000, LONGEST_PAUSE_MS), run.signal);
    run.throwIfStopped();
  }
}
