import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { ignore } from '@dataflow-host/common';
import {
  DataError,
  type NodeScope,
  Option,
  type Path,
  PathOptions,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import iconv from 'iconv-lite';
import { codecs, optionalText, optionalValuePath, requireAs, unlessBlank } from '../../values';
import { encodingName } from '../text/encoding';
import type { RemoteFiles } from './remote-files';
import { onServer } from './on-server';
import { SftpConnector } from './sftp.connector';
import { isSftpError, SftpError } from './sftp.error';
import { CONNECT_RETRY, ConnectRetry, SERVER_CONFIGURATION, textOption } from './sftp.options';

const NEEDS_REPOSITORY = "Refused, since it needs OctoMesh's asset repository.";

class SftpUploadOptions extends PathOptions {
  @Option(types.text, SERVER_CONFIGURATION, { required: true })
  serverConfiguration!: string;

  @Option(types.text, 'Where the file goes. It is created if need be.')
  remoteDirectory = '.';

  @Option(types.text, 'The name of the file. Only what follows the last slash counts.')
  fileName?: string;

  @Option(optionalValuePath, 'Where the document has the name. It wins over `fileName`.')
  fileNamePath?: Path;

  @Option(unlessBlank(encodingName), 'The text encoding. No byte order mark is written.')
  encoding = 'utf-8';

  @Option(types.choice(['Replace', 'Fail']), '`Replace` writes `?` for a character that the encoding lacks.')
  onEncodingError: 'Replace' | 'Fail' = 'Fail';

  @Option(types.boolean, 'Write under a hidden name and rename, so that nobody reads half a file.', {
    hostOnly: true,
  })
  viaTemporaryFile = true;

  @Option(types.nested(ConnectRetry), CONNECT_RETRY)
  connectRetry?: ConnectRetry;

  @Option(optionalText, NEEDS_REPOSITORY)
  fileRtId?: string;

  @Option(optionalText, NEEDS_REPOSITORY)
  fileRtIdPath?: string;
}

@PipelineNode({
  type: 'SftpUpload@1',
  summary: 'Writes the text at `path` to a file on an SFTP server, replacing any of that name.',
  options: SftpUploadOptions,
  isSink: true,
})
export class SftpUploadNode implements Transformation<SftpUploadOptions> {
  constructor(private readonly connector: SftpConnector) {}

  compile(options: SftpUploadOptions, scope: NodeScope<SftpUploadOptions>): Step {
    if (options.fileRtId || options.fileRtIdPath) {
      throw new Error(
        "Files in OctoMesh's asset repository are out of this host's reach; upload the text at 'path'",
      );
    }
    const nameIn = textOption('fileName', options.fileName, options.fileNamePath);
    if (!options.fileNamePath) lastSegment(options.fileName!);
    const directory = options.remoteDirectory || '.';
    const withFiles = onServer(this.connector, options, scope);

    return (context) => {
      const target = posix.join(directory, lastSegment(nameIn(context)));
      const content = encode(requireAs(codecs.String, context, options.path), options);
      if (context.run.isDryRun) return context.run.wouldHave({ upload: target, bytes: content.length });
      const temporary = posix.join(directory, `.${randomUUID()}.part`);
      return withFiles(context.run, async (files) => {
        await files.ensureDirectory(directory);
        await (options.viaTemporaryFile
          ? writeVia(temporary, target, content, files)
          : files.write(target, content));
      });
    };
  }
}

async function writeVia(
  temporary: string,
  target: string,
  content: Buffer,
  files: RemoteFiles,
): Promise<void> {
  try {
    await files.write(temporary, content);
    await files.replace(temporary, target);
  } catch (error) {
    // After an outage, the next attempt writes over it.
    if (!isSftpError(error, 'SFTP_UNAVAILABLE')) await files.remove(temporary).catch(ignore);
    if (!isSftpError(error, 'SFTP_DENIED', 'SFTP_UNSUPPORTED')) throw error;
    const remedy = "If the server allows no renaming or no hidden files, set 'viaTemporaryFile: false'";
    throw new SftpError(error.code, `${error.message}. ${remedy}`);
  }
}

function lastSegment(written: string): string {
  const name = written.split(/[/\\]/).at(-1)!;
  if (name.trim() === '' || name === '.' || name === '..')
    throw new DataError('INVALID_FILE_NAME', `'${written}' does not end in a file name`);
  return name;
}

function encode(text: string, { encoding, onEncodingError }: SftpUploadOptions): Buffer {
  const bytes = iconv.encode(text, encoding, { addBOM: false });
  // The UTF encodings have every character.
  if (onEncodingError === 'Replace' || encoding.startsWith('utf')) return bytes;
  const written = iconv.decode(bytes, encoding);
  if (written === text) return bytes;
  let at = 0;
  while (text[at] === written[at]) at++;
  const character = String.fromCodePoint(text.codePointAt(at)!);
  throw new DataError(
    'WRONG_ENCODING',
    `${encoding} has no '${character}'. Set another 'encoding', or 'onEncodingError: Replace'`,
  );
}
