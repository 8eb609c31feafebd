import { posix } from 'node:path';
import type { Source, Trigger } from '@dataflow-host/dataflow';
import { type NodeScope, Option, PipelineNode, types } from '@dataflow-host/pipeline';
import { checkAtLoad } from '../../shared/check-at-load';
import { fileSource } from '../reading/file-source';
import { checkReadingOptions, ReadingOptions } from '../reading/reading.options';
import { RemoteFiles } from './remote-files';
import { SftpConnector } from './sftp.connector';
import { SftpFolder } from './sftp.folder';
import { SERVER_CONFIGURATION } from './sftp.options';

class FromSftpOptions extends ReadingOptions {
  @Option(types.text, SERVER_CONFIGURATION, { required: true })
  serverConfiguration!: string;

  @Option(types.text, "Where files arrive, relative to the login's directory. Subfolders are not read.")
  remoteDirectory = '.';
}

@PipelineNode({
  type: 'FromSftp@1',
  kind: 'trigger',
  summary:
    'Reads CSV and JSON Lines files from an SFTP server, and runs the pipeline on each batch of records. ' +
    'The document is `{records, origin: {file, version, lines}}`.',
  options: FromSftpOptions,
  hostOnly: true,
  countsRecords: true,
})
export class FromSftpNode implements Trigger<FromSftpOptions> {
  constructor(private readonly connector: SftpConnector) {}

  compile(options: FromSftpOptions, scope: NodeScope<FromSftpOptions>): Source {
    checkReadingOptions(options, scope);
    const server = this.connector.named(options.serverConfiguration, scope);
    const directories = (): [string, string] => {
      const configured = server.configuration();
      const directory = configured.directory ?? (options.remoteDirectory || '.');
      const archive =
        configured.archiveDirectory ?? (options.archiveDirectory || posix.join(directory, 'archive'));
      if (posix.join(archive, '/') === posix.join(directory, '/'))
        throw new Error('archiveDirectory must differ from the directory that is read');
      return [directory, archive];
    };
    checkAtLoad(directories);
    const folderOf = (stopped: AbortSignal): SftpFolder => {
      const [directory, archive] = directories();
      const { username, host, port } = server.configuration();
      const key = `${username}@${host}:${port}:${posix.join(directory, '/')}`;
      return new SftpFolder(key, new RemoteFiles(server, stopped), directory, archive);
    };
    return fileSource(folderOf, options, scope.node);
  }
}
