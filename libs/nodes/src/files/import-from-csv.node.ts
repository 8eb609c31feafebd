import {
  JsonArray,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import iconv from 'iconv-lite';
import { codecs, decodeBase64, requireAs, unlessBlank, writerFor } from '../values';
import { ColumnMapping } from './csv/column-mapping';
import { delimiterCharacter } from './csv/layout';
import { mappedRows } from './csv/mapped-rows';
import { encodingName } from './text/encoding';

class ImportFromCsvOptions extends TargetOptions {
  @Option(types.integer, 'Which of `$.files` to read. Its `data` is Base64.')
  @Min(0)
  fileIndex = 0;

  @Option(
    delimiterCharacter,
    'The character between cells. The default is `;`, unless the file shows another.',
  )
  delimiter?: string;

  @Option(unlessBlank(encodingName), 'The text encoding, such as `windows-1252` or `utf-16`.')
  encoding = 'utf-8';

  @Option(types.boolean, 'Whether a row names the columns.')
  hasHeaderRow = true;

  @Option(types.integer, 'How many rows to pass over at the top, not counting blank ones.')
  @Min(0)
  skipRows = 0;

  @Option(types.listOf(types.nested(ColumnMapping)), 'The members of each result, in order.')
  columnMappings: ColumnMapping[] = [];
}

@PipelineNode({
  type: 'ImportFromCsv@1',
  summary:
    'Reads an uploaded CSV file into an array with one object for each row. ' +
    'An empty or absent cell is left out, and one that is not of its type fails the node.',
  options: ImportFromCsvOptions,
})
export class ImportFromCsvNode implements Transformation<ImportFromCsvOptions> {
  compile(options: ImportFromCsvOptions, scope: NodeScope<ImportFromCsvOptions>): Step {
    scope.noteForDotnet('A .NET adapter drops cells that it cannot read, where this host fails');
    const path = new Path(`$.files[${options.fileIndex}].data`);
    const write = writerFor(options, scope);
    return (context) => {
      const bytes = decodeBase64(requireAs(codecs.String, context, path), path);
      write(context, JsonArray.of(mappedRows(iconv.decode(bytes, options.encoding), options)));
    };
  }
}
