import { closeSync, cpSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { example, readingCells } from '../e2e/turbines';
import { tempFolder } from '../support';

/** The turbine job on one kind of file, for the host and for Miller. */
export interface Job {
  title: string;
  rows: number;
  goal: number;
  file?: string;
  header?: string;
  /** Gives a row from its five cells. */
  write?: (cells: string[], row: number) => string;
  /** One row in so many is bad. */
  badEvery?: number;
  /** Changes the example's `ingestion.yaml`. */
  ingestion?: (yaml: string) => string;
  millerInput?: string[];
  /** Runs before Miller's filter. */
  millerPut?: string;
}

const COLUMNS = ['TurbineId', 'UTCTime', 'WindSpeed', 'ActivePower', 'RotorSpeed'];
const EXTRA = Array.from({ length: 45 }, (_, i) => `Sensor${i + 1}`);
const ROWS = 1_000_000;
const SITES = ['Mühlbach', 'Großhöflein', 'Łódź', '風力'];

const allColumns = (yaml: string) => yaml.replace(/ +columns:.*\n/, '');
const quoted = (cells: string[]) => cells.map((cell) => `"${cell}"`).join();

export const JOBS = {
  csv: { title: 'CSV to JSON Lines', rows: ROWS, goal: 2 },
  'csv-quotes': {
    title: 'Every cell in quotes',
    rows: ROWS,
    goal: 1,
    header: quoted(COLUMNS),
    write: quoted,
  },
  'csv-escapes': {
    title: 'Quotes and backslashes within cells',
    rows: ROWS,
    goal: 1,
    write: (cells) => cells.with(0, cells[0] && `"park\\""${cells[0]}"""`).join(),
  },
  'csv-non-ascii': {
    title: 'Text that is not ASCII',
    rows: ROWS,
    goal: 1,
    write: (cells, row) => cells.with(0, cells[0] && `${SITES[row % 4]} ${cells[0]}`).join(),
  },
  'csv-commas': {
    title: 'Semicolons and decimal commas',
    rows: ROWS,
    goal: 1,
    header: COLUMNS.join(';'),
    write: (cells) => cells.join(';').replaceAll('.', ','),
    millerInput: ['--icsv', '--ifs', ';'],
    millerPut: COLUMNS.slice(2)
      .map((name) => `$${name} = float(ssub($${name}, ",", "."))`)
      .join(';'),
  },
  'csv-wide': {
    title: '50 columns',
    rows: ROWS / 5,
    goal: 1,
    header: [...COLUMNS, ...EXTRA].join(),
    write: (cells, row) => [...cells, ...EXTRA.map((_, i) => ((row * (i + 3)) % 9973) / 10)].join(),
    ingestion: allColumns,
  },
  'csv-nodes': {
    title: 'Scaling, a condition and text as well',
    rows: ROWS,
    goal: 1,
    ingestion: (yaml) =>
      yaml.replace(
        '  - type: ToPipelineDataEvent@1',
        () => `      - { type: LinearScaler@1, path: $.WindSpeed, targetPath: $.Load, scaleInputMin: 0, scaleInputMax: 25, scaleOutputMin: 0, scaleOutputMax: 100 }
      - { type: FormatString@1, format: '{$.TurbineId}/{$.UTCTime}', targetPath: $.Key }
      - type: If@1
        path: $.WindSpeed
        operator: GreaterThan
        valueType: Double
        value: 15
        transformations: [{ type: SetPrimitiveValue@1, value: storm, targetPath: $.Weather }]
  - type: ToPipelineDataEvent@1`,
      ),
    millerPut:
      '$Load = $WindSpeed / 25 * 100; $Key = $TurbineId . "/" . $UTCTime; if ($WindSpeed > 15) { $Weather = "storm" }',
  },
  'csv-bad-rows': { title: '10% bad rows', rows: ROWS, goal: 1, badEvery: 10 },
  jsonl: {
    title: 'JSON Lines in',
    rows: ROWS,
    goal: 1,
    file: 'readings.jsonl',
    header: '',
    write: (cells) =>
      `{${cells.map((cell, i) => `"${COLUMNS[i]}":${i < 2 || !cell ? `"${cell}"` : cell}`).join()}}`,
    millerInput: ['--ijsonl'],
  },
} satisfies Record<string, Job>;

export type Readings = ReturnType<typeof writeJob>;

/** Writes the job's file into `folder`. A bad row lacks its power or its id, or has a negative wind speed. */
export function writeJob(job: Job, folder = tempFolder()) {
  const { rows, header = COLUMNS.join(), write = (cells) => cells.join(), badEvery = 3333 } = job;
  const path = join(folder, job.file ?? 'readings.csv');
  const file = openSync(path, 'w');
  let [text, bad] = [header && `${header}\n`, 0];
  for (let row = 0; row < rows; row++) {
    const cells = readingCells(row);
    if (row % badEvery === 7) {
      const [position, cell] = (
        [
          [3, ''],
          [0, ''],
          [2, '-9.30'],
        ] as const
      )[bad++ % 3]!;
      cells[position] = cell;
    }
    text += `${write(cells, row)}\n`;
    if (text.length < 1e6 && row < rows - 1) continue;
    writeSync(file, text);
    text = '';
  }
  closeSync(file);

  const dataflow = tempFolder();
  cpSync(example('turbines'), dataflow, { recursive: true });
  const ingestion = join(dataflow, 'ingestion.yaml');
  if (job.ingestion) writeFileSync(ingestion, job.ingestion(readFileSync(ingestion, 'utf8')));
  return { job, folder, path, dataflow, expected: { good: rows - bad, bad } };
}
