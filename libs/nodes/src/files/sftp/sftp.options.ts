import { type DataContext, DataError, Option, type Path, types } from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { codecs, notSet, requireAs } from '../../values';

export const SERVER_CONFIGURATION = 'The configuration with the server, the login and the host key.';
export const CONNECT_RETRY = 'Limits the attempts. Without it, the node waits until the server is back.';
export const REMOTE_PATH = 'The file on the server.';
export const REMOTE_PATH_PATH = "Where the document has the file's path. It wins over `remotePath`.";

export class ConnectRetry {
  @Option(types.integer, 'After this many, the node fails.')
  @Min(1)
  @Max(10)
  maxAttempts = 1;

  @Option(
    types.double,
    'The longest that the first pause takes. That doubles with each further one, up to a minute.',
  )
  @Min(0)
  backoffBaseSeconds = 1;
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
