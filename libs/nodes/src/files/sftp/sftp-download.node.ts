import {
  DataError,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import iconv from 'iconv-lite';
import { readUpTo } from '../../shared/read-up-to';
import { optionalValuePath, unlessBlank, writerFor } from '../../values';
import { encodingName, UNDECODABLE, wrongEncoding } from '../text/encoding';
import type { RemoteFiles } from './remote-files';
import { onServer } from './on-server';
import { SftpConnector } from './sftp.connector';
import {
  CONNECT_RETRY,
  ConnectRetry,
  REMOTE_PATH,
  REMOTE_PATH_PATH,
  SERVER_CONFIGURATION,
  textOption,
} from './sftp.options';

const MEBIBYTE = 1024 * 1024;

class SftpDownloadOptions extends TargetOptions {
  @Option(types.text, SERVER_CONFIGURATION, { required: true })
  serverConfiguration!: string;

  @Option(types.text, REMOTE_PATH)
  remotePath?: string;

  @Option(optionalValuePath, REMOTE_PATH_PATH)
  remotePathPath?: Path;

  @Option(unlessBlank(encodingName), 'The text encoding.')
  encoding = 'utf-8';

  @Option(types.choice(['Replace', 'Fail']), '`Replace` puts U+FFFD for bytes that the encoding lacks.')
  onEncodingError: 'Replace' | 'Fail' = 'Fail';

  @Option(types.integer, 'A larger file fails the node. `FromSftp@1` streams files of any size.')
  @Min(1)
  @Max(500 * MEBIBYTE)
  maxFileSizeBytes = 100 * MEBIBYTE;

  @Option(types.nested(ConnectRetry), CONNECT_RETRY)
  connectRetry?: ConnectRetry;
}

@PipelineNode({
  type: 'SftpDownload@1',
  summary: 'Reads a file on an SFTP server into the document, as text.',
  options: SftpDownloadOptions,
  readsFromServer: true,
})
export class SftpDownloadNode implements Transformation<SftpDownloadOptions> {
  constructor(private readonly connector: SftpConnector) {}

  compile(options: SftpDownloadOptions, scope: NodeScope<SftpDownloadOptions>): Step {
    const { encoding, onEncodingError, maxFileSizeBytes } = options;
    const pathIn = textOption('remotePath', options.remotePath, options.remotePathPath);
    const withFiles = onServer(this.connector, options, scope);
    const write = writerFor(options, scope);

    return async (context) => {
      const path = pathIn(context);
      const bytes = await withFiles(context.run, (files) => download(files, path, maxFileSizeBytes));
      const text = iconv.decode(bytes, encoding);
      if (onEncodingError === 'Fail' && text.includes(UNDECODABLE))
        throw new DataError('WRONG_ENCODING', `'${path}' ${wrongEncoding(encoding)}`);
      write(context, text);
    };
  }
}

async function download(files: RemoteFiles, path: string, limit: number): Promise<Buffer> {
  const size = (await files.stat(path))?.size ?? 0;
  const bytes = size > limit ? undefined : await readUpTo(limit, files.read(path));
  if (bytes) return bytes;
  throw new DataError('FILE_TOO_LARGE', `'${path}' is over the limit of ${limit} bytes (maxFileSizeBytes)`);
}
