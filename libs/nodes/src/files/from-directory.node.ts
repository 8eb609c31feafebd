import { join } from 'node:path';
import type { Source, Trigger } from '@dataflow-host/dataflow';
import { type NodeScope, Option, PipelineNode, types } from '@dataflow-host/pipeline';
import { checkAtLoad } from '../shared/check-at-load';
import { optionalText } from '../values';
import { fileSource } from './reading/file-source';
import { LocalFolder } from './reading/local.folder';
import { checkReadingOptions, ReadingOptions } from './reading/reading.options';

class FromDirectoryOptions extends ReadingOptions {
  @Option(types.text, 'Where files arrive, relative to the DataFlow file. Subfolders are not read.')
  directory?: string;

  @Option(
    types.text,
    'Names a configuration whose `directory` and `archiveDirectory`, where set, replace those written here.',
  )
  configuration?: string;
}

class DirectoryConfiguration {
  @Option(optionalText, 'Where files arrive.')
  directory?: string;

  @Option(optionalText, 'Where `Archive` moves files.')
  archiveDirectory?: string;
}

@PipelineNode({
  type: 'FromDirectory@1',
  kind: 'trigger',
  summary:
    'Reads CSV and JSON Lines files from a directory, and runs the pipeline on each batch of records. ' +
    'The document is `{records, origin: {file, version, lines}}`.',
  options: FromDirectoryOptions,
  hostOnly: true,
  countsRecords: true,
})
export class FromDirectoryNode implements Trigger<FromDirectoryOptions> {
  compile(options: FromDirectoryOptions, scope: NodeScope<FromDirectoryOptions>): Source {
    checkReadingOptions(options, scope);
    const configuration = options.configuration
      ? scope.configuration(options.configuration, DirectoryConfiguration)
      : undefined;

    const folderOf = (): LocalFolder => {
      const configured = configuration?.();
      const written = configured?.directory ?? options.directory;
      if (!written)
        throw new Error("Set 'directory', here or in the configuration that 'configuration' names");
      const directory = scope.resolvePath(written);
      const archive = scope.resolvePath(
        configured?.archiveDirectory ?? (options.archiveDirectory || join(directory, 'archive')),
      );
      if (archive === directory)
        throw new Error('archiveDirectory must differ from the directory that is read');
      return new LocalFolder(directory, archive);
    };
    checkAtLoad(folderOf);
    return fileSource(folderOf, options, scope.node);
  }
}
