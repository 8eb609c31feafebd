import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Logger } from '@nestjs/common';
import { readOnce } from '../../../../test/files/file-trigger';
import { PROJECT_ROOT, tempFolder } from '../../../../test/support';

/** Made-up files, each shaped like a real export. */
function exportNamed(name: string) {
  const folder = join(PROJECT_ROOT, 'test/files/fixtures/exports', name);
  const directory = tempFolder();
  cpSync(join(folder, 'inbox'), directory, { recursive: true });
  const lines = readFileSync(join(folder, 'expected.jsonl'), 'utf8').trim().split('\n');
  const state = {};
  return {
    directory,
    expected: lines.map((line) => JSON.parse(line)),
    read: (options?: object) => readOnce({ type: 'FromDirectory@1', directory, ...options }, { state }),
  };
}

it.each([
  ['count-trailer-row', {}, ['CSV_TOTALS_ROW']],
  ['date-two-digit-year', { dateOrder: 'DayFirst' }, []],
  ['header-behind-hash', {}, []],
  ['header-repeated', {}, []],
  ['header-repeated', { columns: ['Time', 'WindSpeed', 'Power'] }, []],
  ['nul-bytes-after-power-cut', {}, ['DAMAGED_LINE', 'DAMAGED_LINE']],
  ['unnamed-remark-column', {}, []],
])('%s with %j gives its records', async (name, options, codes) => {
  const { read, expected } = exportNamed(name);
  const { records, rejected } = await read(options);
  expect(records).toEqual(expected);
  expect(rejected.map(({ code }) => code)).toEqual(codes);
});

it.each([
  ['date-two-digit-year', /Set 'dateOrder'/, { dateOrder: 'DayFirst' }],
  ['header-below-summary-table', /'columns'.*'skipRows'/, { skipRows: 2 }],
  ['wrong-encoding-consumes-file', /Set 'encoding'/, { encoding: 'windows-1252' }],
])('%s is refused and stays, until the option that is named is set', async (name, message, options) => {
  const { read, expected, directory } = exportNamed(name);
  const refusal = await read({ afterReading: 'Delete' });
  expect([refusal.records, refusal.rejected]).toMatchObject([
    [],
    [{ message: expect.stringMatching(message) }],
  ]);
  expect([...refusal.node.problems.values()]).toEqual([refusal.rejected[0]!.message]);
  expect(readdirSync(directory)).toHaveLength(1);
  expect((await read(options)).records).toEqual(expected);
});

it('a file that does not match is named in the log', async () => {
  const log = jest.spyOn(Logger.prototype, 'log');
  const { read, expected } = exportNamed('no-file-matches');
  await read();
  expect(log).toHaveBeenCalledWith(expect.stringContaining("Mast_Hourly.dat does not match 'filePattern'"));
  expect((await read({ filePattern: '*.dat' })).records).toEqual(expected);
});
