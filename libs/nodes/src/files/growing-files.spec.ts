import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { numberedCsv, numbersIn, readOnce, startTrigger } from '../../../../test/files/file-trigger';
import { describeGrowingFiles } from '../../../../test/files/growing-files.shared-spec';
import { tempFolder, waitFor } from '../../../../test/support';
import { LocalFolder } from './reading/local.folder';

const type = 'FromDirectory@1';

describeGrowingFiles(() => {
  const directory = tempFolder();
  return { directory, options: { type, directory } };
});

afterEach(() => jest.restoreAllMocks());

it('reads little more than what is new of a large file', async () => {
  const directory = tempFolder({
    'log.csv': numberedCsv(20_000).replaceAll(',', ';').replaceAll('row ', '0,'),
  });
  const trigger = await startTrigger({ type, directory });
  await waitFor(() => trigger.records.length === 20_000);
  const read = jest.spyOn(LocalFolder.prototype, 'read');
  appendFileSync(join(directory, 'log.csv'), '0;1.250\n');
  await waitFor(() => trigger.records.length > 20_000);
  expect(trigger.records.at(-1)).toEqual({ n: '0', note: '1250' });
  expect(read.mock.calls.reduce((sum, [, start, end]) => sum + end - start, 0)).toBeLessThan(4096);
});

it('follows a file that the logger renames', async () => {
  const [directory, state] = [tempFolder({ 'log.csv': numberedCsv(2) }), {}];
  await readOnce({ type, directory }, { state });
  appendFileSync(join(directory, 'log.csv'), '3,last\n');
  renameSync(join(directory, 'log.csv'), join(directory, 'log.1.csv'));
  writeFileSync(join(directory, 'log.csv'), 'n,note\n4,first\n');
  expect(numbersIn((await readOnce({ type, directory }, { state })).records).sort()).toEqual([3, 4]);
});

it('notices new and changed files in a large folder without looking at all the others', async () => {
  const files = Object.fromEntries(Array.from({ length: 600 }, (_, i) => [`${i}.csv`, 'n\n1\n']));
  const directory = tempFolder(files);
  const trigger = await startTrigger({ type, directory });
  await waitFor(() => trigger.records.length === 600);
  const polls = jest.spyOn(LocalFolder.prototype, 'modifiedAt');
  await waitFor(() => polls.mock.calls.length > 1);
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 10);
  const stat = jest.spyOn(LocalFolder.prototype, 'stat');
  const before = polls.mock.calls.length;
  await waitFor(() => polls.mock.calls.length > before + 20);
  expect(stat.mock.calls.length / (polls.mock.calls.length - before)).toBeLessThan(100);
  jest.restoreAllMocks();

  appendFileSync(join(directory, '0.csv'), '2\n');
  writeFileSync(join(directory, 'new.csv'), 'n\n3\n');
  await waitFor(() => trigger.records.length === 602);
});

it('gives rows the same origin after a crash in the first batch, though the file has grown', async () => {
  const [directory, state, atCrash] = [tempFolder({ 'log.csv': numberedCsv(2) }), {}, {}];
  const first = await readOnce({ type, directory }, { state, onBatch: () => Object.assign(atCrash, state) });
  appendFileSync(join(directory, 'log.csv'), '3,more\n');
  const again = await readOnce({ type, directory }, { state: atCrash });
  expect(again.confirmed[0].origin).toEqual({ ...first.confirmed[0].origin, lines: [2, 3, 4] });
});
