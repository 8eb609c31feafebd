import { NodeOptions, type NodeScope, Option, types } from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { type TimeZone, timeZoneName } from '../../values';
import { DATE_ORDERS, type DateOrder } from '../csv/cell-dates';
import type { DecimalMark } from '../csv/cell-forms';
import type { CsvSettings } from '../csv/csv-reader';
import { delimiterCharacter } from '../csv/layout';
import { encodingName } from '../text/encoding';

/** What FromDirectory and FromSftp share. */
export class ReadingOptions extends NodeOptions implements CsvSettings {
  @Option(
    types.text,
    'Which files to read, with `*` and `?`, in any letter case. ' +
      'The default is those that end in `.csv`, `.tsv`, `.jsonl` or `.ndjson`.',
  )
  filePattern?: string;

  @Option(
    types.double,
    'How long a file must have stayed the same before it is read. One that keeps growing is read this often.',
  )
  @Min(0)
  @Max(86_400)
  settleSeconds = 2;

  @Option(
    types.double,
    'How long after its last change a file counts as finished. Only then is a last line without a line end ' +
      'read, and the file archived or deleted.',
  )
  @Min(0)
  @Max(31 * 86_400)
  finishedAfterSeconds = 60;

  @Option(types.double, 'The time between looks for new files.')
  @Min(0.01)
  @Max(86_400)
  pollSeconds = 1;

  @Option(types.integer, 'The most records in one run. A batch also ends at about a megabyte.')
  @Min(1)
  batchSize = 1000;

  @Option(
    types.choice(['Remember', 'Archive', 'Delete']),
    'What becomes of a file once all of it is confirmed. `Remember` leaves it untouched.',
  )
  afterReading: 'Remember' | 'Archive' | 'Delete' = 'Remember';

  @Option(types.text, 'Where `Archive` moves files. The default is `archive` within the directory.')
  archiveDirectory?: string;

  @Option(
    types.choice(['Csv', 'JsonLines']),
    'The default is `JsonLines` for names that end in `.jsonl` or `.ndjson`, and `Csv` for others.',
  )
  format?: 'Csv' | 'JsonLines';

  @Option(encodingName, 'The text encoding, such as `windows-1252` or `utf-16`.')
  encoding = 'utf-8';

  @Option(
    types.listOf(types.text),
    'CSV: the columns to read. Records have these names, in this order, however the header spells them.',
  )
  columns?: string[];

  @Option(delimiterCharacter, 'CSV: the character between cells. By default each file shows it.')
  delimiter?: string;

  @Option(
    types.boolean,
    'CSV: `false` if there is no header, `true` if it is the first row. By default it is looked for.',
  )
  hasHeaderRow?: boolean;

  @Option(types.integer, 'CSV: how many rows to pass over at the top, not counting blank ones.')
  @Min(0)
  skipRows = 0;

  @Option(
    types.choice(['.', ','], { aliases: { Point: '.', Comma: ',' } }),
    'CSV: the decimal mark, for files whose numbers do not show it.',
  )
  decimalSeparator?: DecimalMark;

  @Option(
    types.choice(DATE_ORDERS),
    'CSV: how to read `03/04/2026` and `11.03.26`, for files whose dates do not show it.',
  )
  dateOrder?: DateOrder;

  @Option(
    types.listOf(types.text),
    'CSV: columns that stay as written even if they look like numbers or dates.',
  )
  textColumns?: string[];

  @Option(
    types.listOf(types.text),
    'Markers for a missing value, such as `-9999` or `n/a`. They become null.',
  )
  nullValues?: string[];

  @Option(timeZoneName, 'The IANA time zone of times that have none. They become UTC instants.')
  timeZone?: TimeZone;

  @Option(
    types.text,
    'The column that tells the series of a file apart, such as the id of a meter. ' +
      "The hour that clocks repeat in autumn is settled by the order of each series' rows.",
  )
  timeZoneKey?: string;
}

export function checkReadingOptions(options: ReadingOptions, scope: NodeScope<ReadingOptions>): void {
  const { columns = [], archiveDirectory, afterReading, filePattern } = options;
  const repeated = columns.find((name, i) => columns.indexOf(name) !== i);
  if (repeated !== undefined) scope.error(`The column '${repeated}' is listed twice`, 'columns');
  if (archiveDirectory && afterReading !== 'Archive')
    scope.error("archiveDirectory needs 'afterReading: Archive'", 'archiveDirectory');
  const { timeZone, timeZoneKey } = options;
  if (timeZoneKey !== undefined && !timeZone) scope.error("timeZoneKey needs 'timeZone'", 'timeZoneKey');
  if (timeZoneKey !== undefined && columns.length > 0 && !columns.includes(timeZoneKey))
    scope.error(`The column '${timeZoneKey}' is not among 'columns'`, 'timeZoneKey');
  if (filePattern?.includes('/'))
    scope.error('filePattern matches names within the directory, so it cannot have a /', 'filePattern');
}
