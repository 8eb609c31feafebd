import { posix } from 'node:path';
import {
  JsonArray,
  JsonNumber,
  JsonObject,
  type NodeScope,
  Option,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import { writerFor } from '../../values';
import { namePattern } from '../name-pattern';
import { onServer } from './on-server';
import { SftpConnector } from './sftp.connector';
import { CONNECT_RETRY, ConnectRetry, SERVER_CONFIGURATION } from './sftp.options';

class SftpListOptions extends TargetOptions {
  @Option(types.text, SERVER_CONFIGURATION, { required: true })
  serverConfiguration!: string;

  @Option(types.text, 'The directory to list.')
  remoteDirectory = '.';

  @Option(types.text, 'Which names to list, with `*` and `?`, in any letter case.')
  filePattern = '*';

  @Option(types.integer, 'Leaves out files that were modified more recently.')
  @Min(0)
  minFileAgeSeconds = 0;

  @Option(types.nested(ConnectRetry), CONNECT_RETRY)
  connectRetry?: ConnectRetry;
}

@PipelineNode({
  type: 'SftpList@1',
  summary:
    'Lists the files in a directory of an SFTP server, sorted by name. ' +
    'Each is `{name, fullPath, length, lastWriteTimeUtc, source}`.',
  options: SftpListOptions,
  readsFromServer: true,
})
export class SftpListNode implements Transformation<SftpListOptions> {
  constructor(private readonly connector: SftpConnector) {}

  compile(options: SftpListOptions, scope: NodeScope<SftpListOptions>): Step {
    const { serverConfiguration, remoteDirectory, filePattern, minFileAgeSeconds } = options;
    const source = JsonObject.of({ serverConfiguration, remoteDirectory, filePattern });
    const directory = remoteDirectory || '.';
    const matches = namePattern(filePattern || '*');
    const withFiles = onServer(this.connector, options, scope);
    const write = writerFor(options, scope);

    return async (context) => {
      const listed = await withFiles(context.run, (files) => files.list(directory, matches));
      // The server's clock may be ahead, which must not hide files when no age is asked for.
      const latest = minFileAgeSeconds > 0 ? Date.now() - minFileAgeSeconds * 1000 : Infinity;
      const entries = listed
        .filter(({ modifiedAt }) => modifiedAt <= latest)
        .sort((a, b) => (a.name < b.name ? -1 : 1))
        .map(({ name, size, modifiedAt }) =>
          JsonObject.of({
            name,
            fullPath: posix.join(directory, name),
            length: JsonNumber.integer(size),
            lastWriteTimeUtc: new Date(modifiedAt).toISOString().replace('Z', '0000Z'),
            source,
          }),
        );
      write(context, JsonArray.of(entries));
    };
  }
}
