import {
  NodeOptions,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { optionalValuePath } from '../../values';
import { onServer } from './on-server';
import { SftpConnector } from './sftp.connector';
import { ignoring } from './sftp.error';
import {
  CONNECT_RETRY,
  ConnectRetry,
  REMOTE_PATH,
  REMOTE_PATH_PATH,
  SERVER_CONFIGURATION,
  textOption,
} from './sftp.options';

class SftpDeleteOptions extends NodeOptions {
  @Option(types.text, SERVER_CONFIGURATION, { required: true })
  serverConfiguration!: string;

  @Option(types.text, REMOTE_PATH)
  remotePath?: string;

  @Option(optionalValuePath, REMOTE_PATH_PATH)
  remotePathPath?: Path;

  @Option(types.choice(['Fail', 'Ignore']), 'What to do if there is no such file.')
  missingFileHandling: 'Fail' | 'Ignore' = 'Fail';

  @Option(types.nested(ConnectRetry), CONNECT_RETRY)
  connectRetry?: ConnectRetry;
}

@PipelineNode({
  type: 'SftpDelete@1',
  summary:
    'Deletes a file on an SFTP server, once all that the run has sent so far is confirmed and its error records are stored.',
  options: SftpDeleteOptions,
})
export class SftpDeleteNode implements Transformation<SftpDeleteOptions> {
  constructor(private readonly connector: SftpConnector) {}

  compile(options: SftpDeleteOptions, scope: NodeScope<SftpDeleteOptions>): Step {
    const pathIn = textOption('remotePath', options.remotePath, options.remotePathPath);
    const withFiles = onServer(this.connector, options, scope);

    return async (context) => {
      const { run } = context;
      const path = pathIn(context);
      if (run.isDryRun) return run.wouldHave({ delete: path });
      await run.confirmSends();
      await withFiles(run, (files, isRepeat) => {
        const removal = files.remove(path);
        // An earlier attempt may have deleted it and lost only the answer.
        return isRepeat || options.missingFileHandling === 'Ignore'
          ? removal.catch(ignoring('SFTP_NOT_FOUND'))
          : removal;
      });
    };
  }
}
