import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { stringifyJson } from '@dataflow-host/pipeline';
import { HandBackError } from '@dataflow-host/common';
import { loadPipeline } from '../../../../test/engine/run-pipeline';
import { numberedCsv, numbersIn, oneTo, readOnce, startTrigger } from '../../../../test/files/file-trigger';
import { tempFolder, waitFor } from '../../../../test/support';
import { AccessDeniedError } from './reading/folder';
import { LocalFolder } from './reading/local.folder';

const type = 'FromDirectory@1';
const LONG_AGO = new Date('2001-01-01');

function upload(directory: string, name: string, content: string, date?: Date) {
  writeFileSync(join(directory, name), content);
  if (date) utimesSync(join(directory, name), date, date);
}

function gate() {
  let open!: () => void;
  return { opened: new Promise<void>((resolve) => (open = resolve)), open };
}

afterEach(() => jest.restoreAllMocks());

describe('batches', () => {
  it('hold records with their origin, and bad rows beside them', async () => {
    const directory = tempFolder({ 'day.csv': 'n,note\n1,a\n\n2\n3,\n4,d\n' });
    const { confirmed, requests, node } = await readOnce({ type, directory, batchSize: 3 });
    const { version } = confirmed[0].origin;
    expect(confirmed).toEqual([
      {
        records: [
          { n: '1', note: 'a' },
          { n: '3', note: '' },
        ],
        origin: { file: 'day.csv', version, lines: [2, 5] },
      },
      { records: [{ n: '4', note: 'd' }], origin: { file: 'day.csv', version, lines: [6] } },
    ]);
    expect(requests[0]).toMatchObject({
      onFailure: 'error-route',
      recordCount: 3,
      rejected: [{ record: '2', code: 'CSV_RAGGED_ROW', file: 'day.csv', line: 4 }],
    });
    expect(node.counts).toEqual({ input: 4, output: 3, error: 1, discarded: 0 });

    const again = await readOnce({ type, directory, batchSize: 3 });
    expect(again.requests.map(({ key }) => key)).toEqual(requests.map(({ key }) => key));
    expect(again.rejected[0]!.identity).toBe(requests[0]!.rejected![0]!.identity);
  });

  it('come from JSON Lines too, numbers as written', async () => {
    const directory = tempFolder({
      'day.JSONL': '\uFEFF{"v":1.0}\r\n\r\n{"v":\r\n{"v":12345678901234567890}',
    });
    const { requests, rejected } = await readOnce({ type, directory });
    expect(stringifyJson(requests[0]!.input as any)).toMatch(
      '"records":[{"v":1.0},{"v":12345678901234567890}]',
    );
    expect(rejected).toMatchObject([
      {
        record: '{"v":',
        line: 3,
        message: expect.stringMatching(/^Not valid JSON.* at line 3, column 6$/),
      },
    ]);
  });

  it.each(['[{"n":1},{"n":2}]', '[\n  {"n":1}\n]'])('do not come from the JSON array %j', async (text) => {
    const { records, rejected } = await readOnce({ type, directory: tempFolder({ 'a.jsonl': text }) });
    expect([records, rejected]).toMatchObject([[], [{ message: expect.stringContaining('a JSON array') }]]);
  });

  it('end early when rows are large', async () => {
    const directory = tempFolder({ 'day.csv': `a,b\n${`1,${'x'.repeat(400_000)}\n`.repeat(4)}` });
    const { confirmed } = await readOnce({ type, directory });
    expect(confirmed.map(({ records }) => records.length)).toEqual([3, 1]);
  });

  it('are at most four ahead of the pipeline, and in order', async () => {
    let inFlight = 0;
    let most = 0;
    const onBatch = async () => {
      most = Math.max(most, ++inFlight);
      for (let turn = 0; turn < 10; turn++) await new Promise(setImmediate);
      inFlight--;
    };
    const directory = tempFolder({ 'day.csv': numberedCsv(20_000) });
    const { records } = await readOnce({ type, directory, batchSize: 100 }, { onBatch });
    expect(most).toBe(4);
    expect(numbersIn(records)).toEqual(oneTo(20_000));
  });
});

describe('which files are read', () => {
  it('by default only data files, and never unfinished or hidden ones', async () => {
    const names = ['a.csv', 'b.TSV', 'c.txt', 'd.csv.part', '.e.csv', '~$f.csv', 'sub.csv/g.csv'];
    const directory = tempFolder(Object.fromEntries(names.map((name) => [name, 'n\n1'])));
    const filesWith = async (filePattern?: string) =>
      (await readOnce({ type, directory, filePattern })).confirmed.map(({ origin }) => origin.file).sort();
    expect(await filesWith()).toEqual(['a.csv', 'b.TSV']);
    expect(await filesWith('*')).toEqual(['a.csv', 'b.TSV', 'c.txt']);
    expect(await filesWith('*.part')).toEqual(['d.csv.part']);
  });

  it('a late file with an old date, and a new upload with the old name, size and date', async () => {
    const [directory, state] = [tempFolder({ 'b.csv': 'n\n1' }), {}];
    const read = () => readOnce({ type, directory }, { state });
    await read();
    upload(directory, 'a.csv', 'n\n2', LONG_AGO);
    const first = await read();
    upload(directory, 'a.csv', 'n\n3', LONG_AGO);
    const second = await read();
    expect(numbersIn([...first.records, ...second.records])).toEqual([2, 3]);
    expect(second.confirmed[0].origin.version).not.toBe(first.confirmed[0].origin.version);
  });

  it('not one that was read, even with a new mode or date', async () => {
    const [directory, state] = [tempFolder({ 'a.csv': 'n\n1' }), {}];
    await readOnce({ type, directory }, { state });
    chmodSync(join(directory, 'a.csv'), 0o660);
    utimesSync(join(directory, 'a.csv'), LONG_AGO, LONG_AGO);
    expect((await readOnce({ type, directory }, { state })).requests).toEqual([]);
  });

  it('not one whose name cannot be opened, which is reported', async () => {
    const directory = tempFolder();
    writeFileSync(Buffer.from(join(directory, 'März.csv'), 'latin1'), 'n\n1\n');
    expect((await readOnce({ type, directory })).rejected).toMatchObject([{ code: 'FILE_NAME_NOT_UTF8' }]);
  });

  it('one that is being written only when it has settled, also with --once', async () => {
    const directory = tempFolder({ 'a.csv': 'n\n1' });
    const list = LocalFolder.prototype.list;
    const rest = ['0\n2', '0\n'];
    jest.spyOn(LocalFolder.prototype, 'list').mockImplementation(function (this: LocalFolder, isWanted) {
      if (rest.length > 0) appendFileSync(join(directory, 'a.csv'), rest.shift()!);
      return list.call(this, isWanted);
    });
    expect(numbersIn((await readOnce({ type, directory, settleSeconds: 1 })).records)).toEqual([10, 20]);
  });
});

describe('a file that was read', () => {
  it.each(['Archive', 'Delete'])('stays until its last batch is confirmed: %s', async (afterReading) => {
    const directory = tempFolder({ 'a.csv': numberedCsv(3) });
    const first = gate();
    const onBatch = (_: unknown, number: number) => number === 1 && first.opened;
    const trigger = await startTrigger({ type, directory, afterReading, batchSize: 1 }, { onBatch });
    await waitFor(() => trigger.confirmed.length === 2);
    expect(readdirSync(directory)).toEqual(['a.csv']);
    first.open();
    await waitFor(() => !existsSync(join(directory, 'a.csv')));
    expect(existsSync(join(directory, 'archive/a.csv'))).toBe(afterReading === 'Archive');
  });

  it('replaces nothing in the archive', async () => {
    const directory = tempFolder({ 'a.csv': 'n\n3', 'archive/a.csv': 'first', 'archive/a.2.csv': 'second' });
    await readOnce({ type, directory, afterReading: 'Archive' });
    expect(readFileSync(join(directory, 'archive/a.3.csv'), 'utf8')).toBe('n\n3');
  });

  it('is not deleted in place of an upload that came meanwhile', async () => {
    const directory = tempFolder({ 'a.csv': 'n\n1' });
    const onBatch = (_: unknown, number: number) => number === 1 && upload(directory, 'a.csv', 'n\n22');
    const { records } = await readOnce({ type, directory, afterReading: 'Delete' }, { onBatch });
    expect(numbersIn(records)).toEqual([1, 22]);
  });

  it('is not read again while it cannot be archived', async () => {
    const directory = tempFolder({ 'a.csv': 'n\n1', archive: 'in the way' });
    const trigger = await startTrigger({ type, directory, afterReading: 'Archive' });
    await waitFor(() => trigger.node.outage);
    rmSync(join(directory, 'archive'));
    await waitFor(() => existsSync(join(directory, 'archive/a.csv')));
    expect(numbersIn(trigger.records)).toEqual([1]);
  });
});

describe('trouble', () => {
  it('a restart goes on after the last confirmed batch', async () => {
    const [options, state] = [
      { type, directory: tempFolder({ 'a.csv': numberedCsv(100) }), batchSize: 10 },
      {},
    ];
    const onBatch = (_: unknown, number: number) =>
      number > 3 && Promise.reject(new HandBackError('stopping'));
    const first = await startTrigger(options, { state, onBatch });
    await waitFor(() => first.node.outage);
    await first.close();
    const second = await readOnce(options, { state });
    expect(numbersIn([...first.records, ...second.records])).toEqual(oneTo(100));
  });

  it('an I/O error leaves the file unfinished, and the others go on', async () => {
    const directory = tempFolder({ 'a.csv': numberedCsv(50_000), 'b.csv': 'n\n0' });
    const read = LocalFolder.prototype.read;
    jest.spyOn(LocalFolder.prototype, 'read').mockImplementationOnce(async function* (
      this: LocalFolder,
      ...range
    ) {
      for await (const chunk of read.call(this, ...range)) {
        yield chunk;
        throw new Error('EIO');
      }
    });
    const numbers = numbersIn((await readOnce({ type, directory, afterReading: 'Delete' })).records);
    expect(numbers.filter(Boolean)).toEqual(oneTo(50_000));
    expect(numbers.indexOf(0)).toBeLessThan(50_000);
  });

  it('an unreadable file is reported once, kept, and read when the option is set', async () => {
    const directory = tempFolder({ 'a.csv': 'n;d\n1;03/04/2026', 'b.csv': 'n\n2' });
    const [options, state] = [{ type, directory, afterReading: 'Delete' }, {}];
    const first = await readOnce(options, { state });
    expect(first.requests[0]).toMatchObject({ skipNodes: true, recordCount: 1 });
    expect(first.rejected).toMatchObject([
      { code: 'CSV_AMBIGUOUS', file: 'a.csv', message: expect.stringContaining('dateOrder') },
    ]);
    expect(numbersIn(first.records)).toEqual([2]);
    expect((await readOnce(options, { state })).requests).toEqual([]);
    expect((await readOnce({ ...options, dateOrder: 'DayFirst' }, { state })).records).toEqual([
      { n: '1', d: '2026-04-03' },
    ]);
  });

  it('a file without permission is reported once and read when it has it', async () => {
    const denial = jest.spyOn(LocalFolder.prototype, 'read').mockImplementation(() => {
      throw new AccessDeniedError();
    });
    const trigger = await startTrigger({ type, directory: tempFolder({ 'a.csv': 'n\n1' }) });
    await waitFor(() => denial.mock.calls.length > 2);
    denial.mockRestore();
    await waitFor(() => trigger.records.length > 0);
    expect(trigger.rejected).toMatchObject([{ code: 'FILE_ACCESS_DENIED' }]);
  });

  it('a missing directory is an outage, and ends --once', async () => {
    const directory = join(tempFolder(), 'inbox');
    await expect(readOnce({ type, directory })).rejects.toThrow(`The directory ${directory} does not exist`);
    const trigger = await startTrigger({ type, directory });
    await waitFor(() => trigger.node.outage);
    mkdirSync(directory);
    await waitFor(() => !trigger.node.outage);
  });
});

describe('options', () => {
  it.each([
    ['there', 1],
    ['""', 2],
  ])('a configuration with the directory %s', async (directory, number) => {
    const baseDir = tempFolder({ 'there/a.csv': 'n\n1', 'here/a.csv': 'n\n2' });
    const configurations = `inbox: { directory: ${directory} }`;
    const { records } = await readOnce(
      { type, directory: 'here', configuration: 'inbox' },
      { baseDir, configurations },
    );
    expect(numbersIn(records)).toEqual([number]);
  });

  it.each([
    [{ directory: '' }, "Set 'directory'"],
    [{ archiveDirectory: 'old' }, "needs 'afterReading: Archive'"],
    [{ afterReading: 'Archive', archiveDirectory: './in/' }, 'must differ'],
    [{ columns: ['a', 'a'] }, 'listed twice'],
    [{ filePattern: 'in/*.csv' }, 'cannot have a /'],
  ])('%j are refused at load', async (options, message) => {
    const yaml = JSON.stringify({ triggers: [{ type, directory: 'in', ...options }] });
    await expect(loadPipeline(yaml)).rejects.toThrow(message);
  });
});
