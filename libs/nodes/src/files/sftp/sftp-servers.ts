import type { NodeScope } from '@dataflow-host/pipeline';
import { Injectable } from '@nestjs/common';
import { RemoteFiles } from './remote-files';
import { SftpSession } from './sftp-session';
import { SftpConfiguration } from './sftp.configuration';

export interface SftpServer {
  configuration(): SftpConfiguration;
  files(signal: AbortSignal): RemoteFiles;
}

interface Connection {
  users: number;
  session?: SftpSession;
}

/** All nodes with the same configuration share one connection, which is opened when needed and again when lost. */
@Injectable()
export class SftpServers {
  private readonly connections = new Map<string, Connection>();

  named(name: string, scope: Pick<NodeScope, 'configuration' | 'resolvePath' | 'onClose'>): SftpServer {
    const configuration = scope.configuration(name, SftpConfiguration);
    let joined: { key: string; server: SftpConfiguration; connection: Connection } | undefined;

    const session = (): SftpSession => {
      if (!joined) {
        const written = configuration();
        const server = {
          ...written,
          privateKeyFile: written.privateKeyFile && scope.resolvePath(written.privateKeyFile),
        };
        const key = JSON.stringify(server);
        joined = { key, server, connection: this.join(key) };
      }
      const { connection, server } = joined;
      if (!connection.session || connection.session.ended) connection.session = new SftpSession(server);
      return connection.session;
    };
    scope.onClose(() => {
      if (joined) this.leave(joined.key);
      joined = undefined;
    });
    return { configuration, files: (signal) => new RemoteFiles(session, signal) };
  }

  private join(key: string): Connection {
    const connection = this.connections.get(key) ?? { users: 0 };
    connection.users++;
    this.connections.set(key, connection);
    return connection;
  }

  private leave(key: string): void {
    const connection = this.connections.get(key)!;
    if (--connection.users > 0) return;
    connection.session?.close();
    this.connections.delete(key);
  }
}
